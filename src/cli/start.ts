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
void main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
