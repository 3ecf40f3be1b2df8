import type { Refusal } from "../../base/errors.js";

/** For steps of the sandbox's own script, which nothing should refuse. */
export async function must<Done extends { ok: true }>(step: Promise<Done | Refusal<string>>): Promise<Done> {
  const result = await step;
  if (!result.ok) throw new Error(`The sandbox's script was refused: ${result.detail}`);
  return result;
}
