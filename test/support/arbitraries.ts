import fc from "fast-check";

const space = fc.constantFrom("", "", "", " ", " ", "\t", "\r\n", "  \n ");
const awkward = fc.constantFrom(
  '"',
  "\\",
  "/",
  "\n",
  "\0",
  "\x1f",
  " ",
  "!",
  "#",
  "a",
  "b",
  "\x7f",
  "é",
  "\u2028",
  "\uffff",
  "😀",
  "דּ",
  ",",
  ":",
  "}",
);
const characters = fc.array(
  fc.oneof(awkward, fc.string({ unit: "binary", minLength: 1, maxLength: 1 }), fc.string({ maxLength: 12 })),
  { maxLength: 5 },
);
const escapeAll = (text, upper) =>
  text.replace(
    /[\s\S]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")[upper ? "toUpperCase" : "toString"]()}`,
  );
const spell = (part, way) =>
  way < 2
    ? escapeAll(part, way === 1)
    : JSON.stringify(part)
        .slice(1, -1)
        .replaceAll("/", way === 2 ? "\\/" : "/");
const string = fc
  .tuple(characters, fc.nat(6))
  .map(([parts, way]) => `"${parts.map((part, n) => spell(part, (way + n) % 7)).join("")}"`);

export const numberText = fc.oneof(
  fc.double().map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential()),
  fc.bigInt().map(String),
  fc.stringMatching(/^-?(0|[1-9]\d{0,17})\.\d{1,19}([eE][+-]?\d{1,3})?$/),
  fc.constantFrom(
    "-0",
    "-0.0",
    "0e0",
    "1e15",
    "1e16",
    "0.0001",
    "0.00001",
    "1e999",
    "5e-324",
    "9007199254740993",
    "1.0",
    "100.00",
  ),
);

/** JSON text in every spelling: spaces, escapes, key orders, and now and then a repeated key. */
export const jsonText = fc.letrec((tie) => ({
  value: fc
    .tuple(
      space,
      fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom("null", "true", "false"),
        numberText,
        string,
        tie("list"),
        tie("object"),
        tie("object"),
      ),
      space,
    )
    .map((parts) => parts.join("")),
  list: fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items.join(",")}]`),
  object: fc
    .array(fc.tuple(space, string, space, tie("value")), { maxLength: 5 })
    .map((members) => `{${members.map(([a, key, b, value]) => `${a}${key}${b}:${value}`).join(",")}}`),
})).value;

/** The bytes with up to three replaced, inserted or removed, and sometimes cut short. */
export function damaged(bytes) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\\{}[],: \n0-.eE+u')));
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.array(byte, { maxLength: 1 })), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.tuple(bytes, edits, fc.nat()).map(([original, changes, cut]) => {
    const result = [...original];
    for (const [at, removed, inserted] of changes) result.splice(at % (result.length + 1), removed, ...inserted);
    return Buffer.from(cut % 8 === 0 ? result.slice(0, (cut >> 3) % (result.length + 1)) : result);
  });
}
