/** The entry point of a worker thread. */
import { workerData } from "node:worker_threads";
import { type JobLoaders, serve } from "../verify/threads/serve.js";
import { NodeSession } from "./session.js";
import type { WorkerSetup } from "./worker-thread.js";

const JOBS: JobLoaders = {
  verify: async () => (await import("../verify/verification.js")).verifyJob,
  explain: async (groups) => (await import("../investigate/explain-each.js")).explainJob(groups),
  scan: async () => (await import("../investigate/scan/scan.js")).scanJob,
  "scan-block": async () => (await import("../investigate/scan/files.js")).scanBlock,
  "scan-members": async () => (await import("../investigate/scan/scan.js")).scanMembers,
  register: async () => (await import("../verify/register.js")).registerJob,
  seal: async () => (await import("./seal.js")).sealJob,
};

const { port, settings } = workerData as WorkerSetup;
const session: NodeSession = new NodeSession(settings, { jobs: 1 });
port.on(
  "message",
  serve(JOBS, session, (delivery) => port.postMessage(delivery)),
);
