import type { Explain } from "../../base/errors.js";
import type { Host } from "../../base/host.js";
import { SECOND } from "../../base/time.js";
import { SIGNED_TIME_TOLERANCE } from "../../http/signatures.js";
import type { Remark, SweepList } from "../../providers/capabilities.js";
import { isRefusal } from "../../providers/errors.js";
import type { Source } from "../../providers/provider.js";
import { type Finding, failed, finding, passed, warning } from "../findings.js";

/** Well above what a Date header's whole seconds and a slow answer can account for. */
const NOTABLE_DRIFT = 30 * SECOND;

export const NO_ANSWER_ADVICE = "Check the network, the source's API URL and the provider's status page.";

/** Checks how the account is set up, if the source can report that. When it is not `usable`, other calls fail too. */
export async function checkProvider(
  name: string,
  source: Source,
  host: Host,
  explain: Explain,
  billing = false,
): Promise<{ findings: Finding[]; usable: boolean }> {
  const remarks: Record<string, Remark> = {};
  try {
    const checkup = await source.checkup?.(`/webhooks/${name}`, { billing });
    if (checkup) Object.assign(remarks, checkup.remarks, { clock: checkClock(checkup.clockAhead) });
  } catch (error) {
    remarks.provider_key = failed(`The provider gave no usable answer: ${explain(error)}`, NO_ANSWER_ADVICE);
  }
  const usable = remarks.provider_key?.level !== "error";
  if (usable && source.lists) remarks.provider_lists = await checkLists(source.lists, host.now(), explain, billing);
  const findings = Object.entries(remarks).map(([check, remark]) =>
    // A provider's own words may quote a secret.
    finding(check, { ...remark, summary: explain(remark.summary) }, name),
  );
  return { findings, usable };
}

function checkClock(ahead: number | null): Remark {
  if (ahead === null)
    return warning("The provider did not tell its time.", "Check that this machine's clock is kept by NTP.");
  const drift = Math.abs(ahead);
  if (drift <= NOTABLE_DRIFT) return passed("The clock agrees with the provider's.");
  return (drift >= SIGNED_TIME_TOLERANCE ? failed : warning)(
    `The clock is ${Math.round(drift / SECOND)} s ${ahead > 0 ? "ahead of" : "behind"} the provider's.`,
    `Set it by NTP. At ${SIGNED_TIME_TOLERANCE / SECOND} s, every webhook is refused as stale.`,
  );
}

/** A key's rights are given per resource, so each list is tried, with an empty time window. */
async function checkLists(
  lists: readonly SweepList[],
  now: number,
  explain: Explain,
  billing: boolean,
): Promise<Remark> {
  const tries = lists.map((list) =>
    list.page({ from: now, to: now, billing }, null).then(
      () => [],
      (error: unknown) => [{ name: list.name, error }],
    ),
  );
  const failures = (await Promise.all(tries)).flat();
  if (failures.length === 0) return passed("The key can read every list that a sweep needs.");
  const named = failures.map(({ name, error }) => `${name} (${explain(error)})`).join(", ");
  const isRefused = failures.some(({ error }) => isRefusal(error));
  return failed(`A sweep cannot list ${named}.`, isRefused ? "Give the key the right to read them." : NO_ANSWER_ADVICE);
}
