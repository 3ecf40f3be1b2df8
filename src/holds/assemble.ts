import type { Dependencies } from "../books/feature-dependencies.js";
import { owedBySource } from "../cases/stalled-queues.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { HoldPreviews } from "./previews.js";
import { holdQueue } from "./requests.js";
import { HoldSender, type HoldSource } from "./sender.js";
import { HoldService } from "./service.js";

export type HoldMethods = Pick<HoldService, "capture" | "release" | "withKey"> &
  Pick<HoldPreviews, "holds" | "previewCapture">;

export const OWED_HOLD_OPERATIONS = owedBySource(holdQueue, "captures and releases");

export function assembleHolds(
  deps: Dependencies,
  rereadsOf: ReadonlyMap<string, Rereads>,
  settings: { apiKey: string | undefined },
): HoldMethods {
  const { worker, track } = deps;
  const sources = new Map<string, HoldSource>();
  for (const [name, { holds, receipts }] of deps.sources) {
    const rereads = rereadsOf.get(name);
    if (holds && rereads) sources.set(name, { holds, receipts, rereads });
  }
  for (const [name, source] of sources) worker.add(new HoldSender(deps, name, source, settings.apiKey));
  const service = new HoldService(deps, sources);
  const previews = new HoldPreviews(deps, sources);
  return {
    capture: track(service.capture.bind(service)),
    release: track(service.release.bind(service)),
    withKey: track(service.withKey.bind(service)),
    holds: (orderId) => previews.holds(orderId),
    previewCapture: (...args) => previews.previewCapture(...args),
  };
}
