import type { Case } from "../../../cases/service.js";
import { usePageContext } from "../../page.js";
import { Banner, type Tone } from "../../ui/index.js";
import { CorrectionFlash } from "../corrections/flash.js";
import type { Outcome } from "./remedies/remedy.js";

export const OUTCOME_TONES: Record<Outcome["is"], Tone> = {
  corrected: "good",
  resolved: "good",
  refunded: "good",
  replayed: "good",
  receiptSent: "good",
  receiptFailedAgain: "bad",
  acknowledge: "good",
  refunding: "info",
  retry: "info",
  sweep: "info",
  closedBefore: "info",
  notRefunded: "bad",
  notReplayed: "bad",
  refused: "bad",
  outdated: "warning",
  skipped: "warning",
};

/** Says what the post that led here did, and whether that was enough to close the case. */
export function OutcomeBanner({ of }: { of: Case }) {
  const { t, query } = usePageContext();
  if (!Object.hasOwn(OUTCOME_TONES, query.done ?? "")) return null;
  const is = query.done as Outcome["is"];
  const isOpen = of.state === "open";
  if (is === "resolved" || is === "closedBefore")
    return isOpen ? null : <Banner tone={OUTCOME_TONES[is]} title={t.remedyOutcome[is]} />;
  if (is === "corrected") {
    return (
      <>
        <CorrectionFlash />
        {isOpen && <Banner tone="warning" title={t.cases.stillOpen} />}
      </>
    );
  }
  const tone = OUTCOME_TONES[is];
  if (!isOpen && is === "receiptFailedAgain") return <Banner tone={tone} title={t.remedyOutcome[is]} />;
  if (!isOpen)
    return <Banner tone="good" title={t.cases.nowClosed} text={tone === "good" ? t.remedyOutcome[is] : ""} />;
  return <Banner tone={tone === "good" ? "warning" : tone} title={t.cases.stillOpen} text={t.remedyOutcome[is]} />;
}
