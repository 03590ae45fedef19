import { mkdirSync, writeFileSync } from "node:fs";
import { order } from "./order.js";

const payloads = { empty: order("A-1", []), usual: order("A-2", [250, 100]) };
mkdirSync("payloads", { recursive: true });
for (const [name, payload] of Object.entries(payloads)) {
  writeFileSync(`payloads/${name}.json`, JSON.stringify(payload, null, 2));
}
