import { scoped } from "../base/collections.js";
import { DAY } from "../base/time.js";
import type { Fact } from "../books/decide.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import type { Book, PaymentPage } from "../books/model/book.js";
import { readBook } from "../books/storage/load.js";
import { withdrawalQueue } from "../books/unit-of-work.js";
import { failureOf } from "../cases/details.js";
import { closeCases, raiseCase } from "../cases/open-and-close.js";
import { ATTEMPTS_BEFORE_CASE, failingFor, finishJobs, GIVE_UP_AFTER, type Lease } from "../jobs/queue.js";
import type { Queue, RunOutcome } from "../jobs/worker.js";
import type { PageState } from "../providers/capabilities.js";
import type { Source } from "../providers/provider.js";
import type { Rereads } from "../reconcile/reread-job.js";
import { isCapturing } from "./capture-approved-payments.js";

/** Taken for a page whose provider gives no expiry, and does not answer. */
const LONGEST_LIFE = 7 * DAY;

const caseSubject = (source: string, orderId: string): string => `pages of ${scoped(source, orderId)}`;

export function changePages(
  { database, books }: Dependencies,
  orderId: string,
  fact: Fact<"withdrawPages"> | Fact<"closePage">,
): Promise<Book> {
  return database.transact(async (tx) => {
    // A failover may have lost the order since its pages were read. It then has none to change.
    const open = await books.open(tx, [orderId], true);
    const { book } = open.apply<typeof fact.kind>(orderId, fact);
    await open.save();
    return book;
  });
}

/** Checks and withdraws one source's payment pages, both for a checkout and as a job, and books what it finds. */
export class PageWithdrawals implements Queue {
  readonly name: string;
  readonly concurrency = 4;

  constructor(
    private readonly deps: Dependencies,
    private readonly sourceName: string,
    private readonly source: Source,
    private readonly rereads: Rereads | undefined,
  ) {
    this.name = withdrawalQueue(sourceName);
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const { database, outbox, explain } = this.deps;
    const { sourceName: source } = this;
    const stored = await database.read((tx) => readBook(tx, lease.key));
    let fault: { page: PaymentPage; error: string } | undefined;
    for (const page of stored?.book.pages ?? []) {
      if (page.source !== source || page.state !== "withdrawing") continue;
      await this.settle(lease.key, page).catch((thrown: unknown) => {
        fault = { page, error: explain(thrown) };
      });
    }
    return database.transact(async (tx) => {
      const subject = caseSubject(source, lease.key);
      // Given up, the page stays `withdrawing`, and the next checkout tries again.
      const again = fault && failingFor(tx, lease) < GIVE_UP_AFTER && fault;
      await finishJobs(tx, [{ lease, next: again ? { kind: "retry", error: again.error } : { kind: "done" } }]);
      if (!fault) {
        if (lease.attempts > ATTEMPTS_BEFORE_CASE) await closeCases(tx, [{ kind: "event_failed", subject }]);
        return "succeeded";
      }
      // A page that cannot be withdrawn is only looked at, which the re-reads and the sweep make up for.
      if (lease.attempts === ATTEMPTS_BEFORE_CASE && this.source.pages?.withdraw) {
        const details = failureOf(source, "Page", fault.page.providerId ?? fault.page.id, fault.error);
        await raiseCase(tx, outbox, { subject, details }, stored?.seq);
      }
      return "failed";
    });
  }

  /**
   * Withdraws a page that is `withdrawing`, or looks at an open one, and books whatever was paid there.
   * Answers whether it is still to be given out. Throws when the provider does not say.
   */
  async settle(orderId: string, page: PaymentPage): Promise<boolean> {
    const state = await this.stateOf(orderId, page);
    if (state.kind === "open" && page.state === "open") return true;
    // Booked before the page is closed, or another checkout could find neither and charge again.
    const read = state.kind === "used" ? await this.rereads?.readNow(state.reference) : undefined;
    if (read?.kind === "failed") throw new Error(read.error);
    await changePages(this.deps, orderId, { kind: "closePage", id: page.id });
    return false;
  }

  /** A page's expiry is by the provider's clock, and ours may be wrong. */
  providerNow(): number {
    return this.rereads?.providerNow() ?? this.deps.database.host.now();
  }

  private async stateOf(orderId: string, { id, providerId, state, expiresAt, at }: PaymentPage): Promise<PageState> {
    const { pages } = this.source;
    const ask = (state === "withdrawing" && pages?.withdraw) || pages?.check;
    const { database } = this.deps;
    const hasLapsed = (expiresAt ?? at + LONGEST_LIFE) <= this.providerNow();
    if (!ask || providerId === null) return { kind: expiresAt === null || hasLapsed ? "closed" : "open" };
    return ask.call(pages, providerId, { pageId: id, orderId }).catch(async (error: unknown) => {
      // Where it can take no more money, an outage there must not keep the buyer from paying elsewhere.
      const isRefused = state === "withdrawing" && this.source.capture !== undefined;
      if (hasLapsed || (isRefused && !(await database.read((tx) => isCapturing(tx, orderId)))))
        return { kind: "closed" };
      throw error;
    });
  }
}
