import assert from "node:assert/strict";
import test from "node:test";
import { total } from "./index.js";

test("a small basket pays for shipping", () => assert.equal(total([500, 500]), 1690));
test("a large basket ships free", () => assert.equal(total([10000]), 12000));
