import type { Scenario } from "../types.js";
import { intake } from "./intake.js";

export const scenarios: Scenario[] = [intake];
