import type { World } from "../world/world.js";
import { paidNotices } from "./order-totals.js";
import { type ProviderState, statesIn } from "./provider-state.js";
import { NO_ROWS, type Rewind, type Rows, total } from "./table-rows.js";

/** A page whose address a buyer has been given. */
export interface Page {
  url: string;
  orderId: string;
  /** The steps of the request that first gave it, and of its answer. */
  askedIn: number;
  givenIn: number;
  /** Why it should have been dead when its buyer last came to it. */
  deadOnArrival?: string;
  /** It was asked for with `capture: "manual"`. */
  holds?: boolean;
  /** A buyer is going through it, or has. */
  inUse?: boolean;
  visitedInCalm?: boolean;
  chargedIn?: number;
  /** It was given by books that a restore has undone, so tillbook cannot withdraw it. */
  forgotten?: boolean;
}

/** Invariant 12. */
export class PagesChecker {
  readonly pages: Page[] = [];
  /** For each page of the shop's own that its buyer left: the payment that has been made of it, if any. */
  readonly leftElsewhere: (() => string | undefined)[] = [];
  /** Every job has had its time, so no buyer can beat a withdrawal any more. */
  calm = false;
  private rows = NO_ROWS;

  constructor(
    private readonly world: World,
    private readonly providerState: ProviderState,
  ) {}

  snapshot(): Rewind {
    const known = this.pages.map(({ deadOnArrival }) => deadOnArrival);
    return (rows) => {
      this.rows = rows;
      for (const [index, page] of this.pages.entries()) {
        // What had made it dead since, such as a cancellation, is lost.
        page.deadOnArrival = known[index];
        page.forgotten ||= index >= known.length;
      }
    };
  }

  check(rows: Rows): void {
    this.rows = rows;
  }

  /** A buyer asks for a page. Returns the function that takes the address that they are given. */
  asked(orderId: string): (url: string) => Page {
    const { clock, history } = this.world;
    const askedIn = clock.step;
    const waiting = this.moneyUnderWay(orderId);
    return (url) => {
      const prices = this.providerState.requestedOrders.get(orderId)?.price.during(askedIn, clock.step) ?? [];
      const throughout = (one: { version: string }) => waiting.some(({ version }) => version === one.version);
      const coming = total(this.moneyUnderWay(orderId), throughout);
      if (coming >= Math.max(...prices)) history.fail(12, `${orderId} was given a page, with ${coming} on its way`);
      const known = this.pages.find((page) => page.url === url);
      if (known) history.count("page given again");
      const page = known ?? { url, orderId, askedIn, givenIn: clock.step };
      if (!known) this.pages.push(page);
      return page;
    };
  }

  visited(page: Page): void {
    page.deadOnArrival = this.whyDead(page);
    page.visitedInCalm = this.calm;
    if (this.isOutdated(page) || this.rivalOf(page)) this.world.history.count("stale page tried");
  }

  /** Called when something has changed at the provider. */
  look(): void {
    const { account, clock, history, profile } = this.world;
    const { outdatedPages } = profile.subject;
    for (const paymentId of this.leftElsewhere.map((paymentOf) => paymentOf())) {
      if (paymentId) history.fail(12, `${paymentId} was taken from a buyer who had left the shop's own page`);
    }
    const uncharged = this.pages.filter(({ chargedIn, forgotten }) => chargedIn === undefined && !forgotten);
    if (uncharged.length === 0 || outdatedPages === "payable") return;
    for (const { url, paymentId } of account.pages?.() ?? []) {
      const page = paymentId === null ? undefined : uncharged.find((one) => one.url === url);
      if (!page) continue;
      // Where tillbook takes the money itself, it has a say until then.
      const reason = page.deadOnArrival ?? (outdatedPages === "refused" ? this.rivalOf(page) : undefined);
      if (reason) history.fail(12, `${paymentId} was made at ${url}, though ${reason}`);
      page.chargedIn = clock.step;
    }
  }

  private whyDead(page: Page): string | undefined {
    // A provider that asks the shop before it takes money leaves no job to beat.
    const noExcuse = this.calm || this.world.profile.asksFirst;
    return this.rivalOf(page) ?? (noExcuse ? this.isOutdated(page) : undefined);
  }

  /** Of two pages that were asked for at once either may be the one that stands, but not both. */
  private rivalOf(page: Page): string | undefined {
    const others = this.pages.filter((other) => other !== page && !other.forgotten && other.orderId === page.orderId);
    const newer = others.find(({ askedIn }) => askedIn >= page.givenIn);
    if (newer) return `the newer ${newer.url} had been given out`;
    const twin = others.find(({ chargedIn = 0 }) => chargedIn > page.givenIn);
    return twin && `${twin.url} was open beside it, and has been paid`;
  }

  private isOutdated({ orderId, askedIn, givenIn }: Page): string | undefined {
    const { step } = this.world.clock;
    const terms = this.providerState.requestedOrders.get(orderId);
    const order = this.rows.orders.find(({ id }) => id === orderId);
    if (!terms || !order) return undefined;
    if (!terms.cancelled.during(step).includes(false)) return "its order had been cancelled";
    if (paidNotices(this.rows, order).length > 0) return "its order had been paid";
    const then = terms.price.during(askedIn, givenIn);
    return terms.price.during(step).some((price) => then.includes(price)) ? undefined : "its order had been repriced";
  }

  /** Holds and pending payments that need nothing more from the buyer, which the books have as the provider does. */
  private moneyUnderWay(orderId: string): { version: string; amount: number }[] {
    const { currency, profile } = this.world;
    const order = this.rows.orders.find(({ id }) => id === orderId);
    const booked = new Map(statesIn(this.rows));
    return this.rows.payments.flatMap((payment) => {
      const { id, status, amount } = payment;
      const states = this.providerState.objects.get(id)?.states ?? [];
      const coming = status === "authorized" || (status === "pending" && !profile.subject.pendingAwaitsBuyer);
      const counts = coming && payment.order_seq === order?.seq && payment.currency === currency;
      return counts && booked.get(id) === states.at(-1) ? [{ version: `${id} ${states.length}`, amount }] : [];
    });
  }
}
