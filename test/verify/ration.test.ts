import { expect, it } from "vitest";
import { inFolder } from "../../fixtures/generator/python-json.js";
import { record } from "../../fixtures/generator/recorder.js";
import { referral } from "../../fixtures/generator/referral.js";
import { cli, folderOf } from "../support/index.js";

it.each([
  ["C4", "C1"],
  ["C1", "C4"],
])("an HTML report tells of 25 runs of %s, and of 25 of %s long after, on any number of threads", (first, last) => {
  const runs = Array.from({ length: 630 }, (_, n) =>
    inFolder(`${1000 + n}`, record(referral(n < 600 ? first : last, `run-${n}`))),
  );
  const folder = folderOf(Object.assign({}, ...runs));
  const [one, many] = ["1", "3"].map((jobs) => cli(["verify", folder, "--format", "html", "--jobs", jobs]).stdout);
  expect(one.match(/<table class="timeline/g)).toHaveLength(50);
  expect(many === one).toBe(true);
});
