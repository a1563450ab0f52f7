/** The entry point of the command line. */
import { asRefusal } from "../report/refusal.js";
import { printError } from "./console.js";
import { main } from "./main.js";

// Nothing unforeseen may end in 0 or 1, which are verdicts.
process.exitCode = 2;
process.on("uncaughtException", (error) => {
  printError(asRefusal(error).message);
  process.exit(2);
});
// Every write has finished by now, and a natural exit would first spend time tidying the heap.
void main(process.argv.slice(2)).then((code) => process.exit(code));
