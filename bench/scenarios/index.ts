import type { Scenario } from "../types.js";
import { effects } from "./effects.js";
import { intake } from "./intake.js";

export const scenarios: Scenario[] = [intake, effects];
