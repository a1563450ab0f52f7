/** `npm run docs` */
import { writeFileSync } from "node:fs";
import { findingsPage } from "./findings-page.js";

writeFileSync("docs/findings.md", findingsPage());
