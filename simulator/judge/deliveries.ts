import type { History } from "../world/history.js";
import { NO_ROWS, type Rows } from "./rows.js";

export type Authenticity = "real" | "forged" | "old signature" | "other mode";

interface Answer {
  status: number;
  verdict: string;
}

/** Invariants 1 to 3, as the sender of a webhook sees them. */
export class DeliveriesJudge {
  /** Staff had these judged again, so their rows may be written again. */
  readonly replayed = new Set<string>();
  private readonly sent = new Set<string>();
  private readonly done = new Set<string>();
  /** The `order.paid` that an event caused. */
  private readonly caused = new Map<string, string>();
  private rows = NO_ROWS;

  /** @param handled the notices whose handler has succeeded */
  constructor(
    private readonly history: History,
    private readonly handled: ReadonlySet<string>,
  ) {}

  /** Answers with the function that judges this delivery's answer. */
  arrives(id: string, authenticity: Authenticity): (answer: Answer) => void {
    if (authenticity !== "real") return (answer) => this.checkRefusal(id, authenticity, answer);
    this.sent.add(id);
    const wasDone = this.done.has(id);
    return (answer) => this.checkAnswer(id, wasDone, answer);
  }

  check(before: Rows, rows: Rows): void {
    const { history } = this;
    this.rows = rows;
    if (rows.events === before.events) return;
    const old = new Map(before.events.map(({ id, seq }) => [id, seq]));
    const stored = new Set(rows.events.map(({ id }) => id));
    const fresh = rows.events.filter(({ id, seq }) => old.get(id) !== seq && !this.replayed.has(id));
    for (const { id } of fresh) {
      if (!this.sent.has(id)) history.fail(1, `event ${id} is stored, and the provider has not sent it`);
      if (old.has(id)) history.fail(3, `event ${id} was taken in a second time`);
    }
    for (const id of old.keys()) if (!stored.has(id)) history.fail(2, `event ${id} is no longer stored`);
    // Of several events in one commit, an outsider cannot tell which caused a notice. A replay would be another.
    const [event, another] = fresh;
    const paid = rows.notices.find(
      ({ id, type }) => type === "order.paid" && !before.notices.some((one) => one.id === id),
    );
    if (event && !another && paid && this.replayed.size === 0) this.caused.set(event.id, paid.id);
  }

  private checkRefusal(id: string, authenticity: Authenticity, { status, verdict }: Answer): void {
    const refused = authenticity === "other mode" ? verdict === "wrong_mode" || status === 503 : status === 401;
    if (!refused) this.history.fail(1, `event ${id} (${authenticity}) was answered ${status} ${verdict}`);
  }

  private checkAnswer(id: string, wasDone: boolean, { status, verdict }: Answer): void {
    const { history } = this;
    if (status !== 200) {
      // A signature can grow old while its node stalls.
      if (status !== 503 && verdict !== "stale") history.fail("progress", `real event ${id} was refused as ${verdict}`);
      return;
    }
    this.done.add(id);
    const notice = this.caused.get(id);
    if (!this.rows.events.some((event) => event.id === id)) history.fail(2, `event ${id} got 200, and is not stored`);
    if (notice && !this.handled.has(notice)) history.fail(2, `event ${id} got 200, and its handler has not succeeded`);
    if (wasDone && verdict !== "duplicate" && !this.replayed.has(id)) {
      history.fail(3, `event ${id} had been dealt with, and was ${verdict} again`);
    }
  }
}
