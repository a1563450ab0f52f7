import { type BuildOptions, build, type Plugin } from "esbuild";

export const OUT = "dist/bundle";

/** Large libraries that few commands need. Each group is a file of its own, which is read only when it is used. */
const VENDOR_GROUPS: Record<string, readonly string[]> = {
  timestamp: ["pkijs", "asn1js"],
  ed25519: ["@noble/curves/ed25519.js"],
  "ml-dsa": ["@noble/post-quantum/ml-dsa.js"],
  secretlint: ["@secretlint/core", "@secretlint/secretlint-rule-preset-recommend"],
  markup: ["preact", "preact-render-to-string", "fast-xml-builder"],
  tar: ["modern-tar"],
};

const STUBS: Record<string, string> = {
  // commander loads it for external subcommands, of which there are none.
  "node:child_process": "",
  // It keeps every performance mark for ever, which a long scan cannot afford.
  "@secretlint/profiler": "export const secretLintProfiler = { mark() {} };",
};

function replacing(name: string, sources: Record<string, string>): Plugin {
  return {
    name,
    setup(bundler): void {
      bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
        Object.hasOwn(sources, path) ? { path, namespace: name } : undefined,
      );
      bundler.onLoad({ filter: /./, namespace: name }, ({ path }) => ({ contents: sources[path] }));
    },
  };
}

const COMMON: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "cjs",
  mainFields: ["module", "main"],
  minify: !process.env.TALLWRIGHT_PROFILE,
  legalComments: "none",
  logLevel: "error",
  metafile: true,
  supported: { "dynamic-import": false },
};

const bundledInputs: Set<string> = new Set();

/** Every file that has gone into a bundle so far. */
export function inputsOfBundles(): ReadonlySet<string> {
  return bundledInputs;
}

/** Returns the code too, where `write` is false. */
export async function bundle(options: BuildOptions): Promise<string> {
  const { metafile, outputFiles } = await build({
    ...COMMON,
    ...options,
    plugins: [replacing("stub", STUBS), ...(options.plugins ?? [])],
  });
  for (const input of Object.keys(metafile!.inputs)) bundledInputs.add(input);
  return outputFiles?.[0]?.text ?? "";
}

/** The command line, its worker and the library, sharing the vendor files. */
export async function bundleForNode(): Promise<void> {
  const groups = Object.entries(VENDOR_GROUPS);
  const redirects = groups.flatMap(([group, names]) =>
    names.map((name, index) => [name, `module.exports = require("./vendor-${group}.cjs").m${index};`]),
  );
  const shared: BuildOptions = {
    plugins: [replacing("vendor", Object.fromEntries(redirects))],
    external: ["./vendor-*"],
    define: { IS_EXECUTABLE: "false" },
  };
  await Promise.all([
    ...groups.map(([group, names]) => {
      const contents = names
        .map(
          (name, index) =>
            `import * as n${index} from "${name}"; export const m${index} = n${index}.default ? Object.assign(n${index}.default, { ...n${index} }) : n${index};`,
        )
        .join("\n");
      return bundle({ stdin: { contents, resolveDir: "." }, outfile: `${OUT}/vendor-${group}.cjs` });
    }),
    bundle({ ...shared, entryPoints: ["src/cli/start.ts"], outfile: `${OUT}/cli.cjs` }),
    bundle({ ...shared, entryPoints: ["src/node/worker.ts"], outfile: `${OUT}/worker.cjs` }),
    bundle({ ...shared, entryPoints: ["src/index.ts"], outfile: `${OUT}/index.cjs` }),
  ]);
}
