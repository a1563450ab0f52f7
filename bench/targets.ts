/** The jobs that have a goal, each against what its goal names. A baseline that is not installed is left out. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { CLI, Written } from "./cache.js";
import { SESSION } from "./formats.js";
import { FORMATS, type Input, REAL_INSPECT } from "./inputs.js";
import { commandLine, EXECUTABLE, INTERFACES } from "./interfaces.js";
import { processTrial, type Trial } from "./measure.js";

export interface Target {
  label: string;
  against: string;
  /** The least that the baseline's time over ours may be. */
  goal: number;
  /** A short job needs more rounds for a steady median. */
  isShort?: boolean;
  trials(): Promise<[ours: Trial | undefined, theirs: Trial | undefined]>;
}

type Side = (input: Written) => Trial | undefined;

const BASELINE = "../shared/conformance/baseline.py";
const { BENCH_PYTHON, BENCH_NONO } = process.env;

const ours =
  (line: string): Side =>
  (input) =>
    commandLine(input.job(line));
const lean: Side = ({ evidence }) => (existsSync(BASELINE) ? processTrial(["python3", BASELINE, evidence]) : undefined);

function reader(line: string): Side {
  return (input) => {
    if (!BENCH_PYTHON) return undefined;
    return () => ({ seconds: Number(execFileSync(BENCH_PYTHON, ["bench/baselines.py", ...input.job(line).args])) });
  };
}

const nono: Side = (input) => {
  const { args } = input.job(`audit verify ${SESSION} --public-key-file @signer`);
  const settings = [`XDG_STATE_HOME=${input.folder}`, "NONO_NO_UPDATE_CHECK=1"];
  return BENCH_NONO ? processTrial(["env", ...settings, BENCH_NONO, ...args]) : undefined;
};

function target(label: string, name: string, side: Side, against: string, other: Side, goal: number): Target {
  const input: Input = FORMATS[name] ?? REAL_INSPECT;
  async function trials(): ReturnType<Target["trials"]> {
    if (input === REAL_INSPECT && !BENCH_PYTHON) return [undefined, undefined];
    const written = await Written.of(name, input, 10);
    return [side(written), other(written)];
  }
  return { label, against, goal, trials };
}

function startUp(label: string, program: string[]): Target {
  const trial = (command: string[]): Trial => processTrial(command, 0, { withMemory: false });
  const trials: Target["trials"] = async () => [
    trial([...program, "verify", "fixtures/evidence/C4"]),
    trial([process.execPath, "-e", "0"]),
  ];
  return { label, against: "`node -e 0`", goal: 1 / 2, isShort: true, trials };
}

const [VERIFY, RULED] = [ours("verify @"), ours("verify @ --policy @rules.json")];
const SIGNED: Side = ours("verify @ --sealer @signer");
const PAGE: Side = (input) => INTERFACES.Page!(input.job("verify @"));

export const TARGETS: Target[] = [
  target("`verify`, a million events", "long run", VERIFY, "the lean script", lean, 6),
  target("`chain`, a million events", "long run", ours("chain @"), "the lean script", lean, 8),
  target("10,000 runs", "many runs", VERIFY, "the lean script", lean, 2),
  target("50,000 records", "records", VERIFY, "the lean script", lean, 2),
  startUp("One small run", CLI),
  startUp("One small run, by the executable", [EXECUTABLE]),
  target("Five rules, a million events", "long run", RULED, "no rules", VERIFY, 1 / 1.5),
  target("The page, a million events", "long run", PAGE, "the command line", VERIFY, 1 / 4),
  target(
    "2,000 samples from Inspect, with rules",
    "real Inspect",
    RULED,
    "`read_eval_log`",
    reader("read_inspect @"),
    5,
  ),
  target("20,000 Agent Receipts", "Agent Receipts", SIGNED, "`obsigna`", reader("verify_receipts @ @signer"), 4),
  target("200,000 nono events", "nono", SIGNED, "`nono audit verify`", nono, 2),
];
