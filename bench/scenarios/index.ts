import type { Scenario } from "../types.js";
import { effects } from "./effects.js";
import { intake } from "./intake.js";
import { soak } from "./soak.js";
import { wide } from "./wide.js";

export const scenarios: Scenario[] = [intake, effects, wide, soak];
