import type { Clock } from "../world/clock.js";

interface Change<Value> {
  value: Value;
  sentIn: number;
  /** Infinite until it is acknowledged. Without an answer it may take effect at any time, or never. */
  acknowledgedIn: number;
}

/** Something that people set, such as a price, as far as they can know it from their requests and the answers. */
export class PossibleValues<Value> {
  /** What its owner believes it to be. */
  lastAcknowledged: Value;
  private changes: Change<Value>[];

  constructor(
    private readonly clock: Clock,
    first: Value,
  ) {
    this.lastAcknowledged = first;
    this.changes = [{ value: first, sentIn: 0, acknowledgedIn: 0 }];
  }

  /** Says whether the change was acknowledged. */
  async change(value: Value, request: () => Promise<{ ok: boolean } | undefined>): Promise<boolean> {
    const change = { value, sentIn: this.clock.step, acknowledgedIn: Number.POSITIVE_INFINITY };
    this.changes.push(change);
    const answer = await request();
    if (answer?.ok) change.acknowledgedIn = this.clock.step;
    else if (answer) this.changes = this.changes.filter((other) => other !== change);
    if (answer?.ok) this.lastAcknowledged = value;
    return answer?.ok ?? false;
  }

  /** It has become this with no request, as a price does by a smaller capture. */
  becomes(value: Value): void {
    const { step } = this.clock;
    this.changes.push({ value, sentIn: step, acknowledgedIn: step + 1 });
    this.lastAcknowledged = value;
  }

  /** From now on it may be this, as if somebody had asked and got no answer. */
  mayBecome(value: Value): void {
    this.changes.push({ value, sentIn: this.clock.step, acknowledgedIn: Number.POSITIVE_INFINITY });
  }

  /** A restore has made it one of these. */
  restore(values: Value[]): void {
    const { step } = this.clock;
    // Each takes a step, so that none of them replaces another.
    this.changes.push(...values.map((value) => ({ value, sentIn: step, acknowledgedIn: step + 1 })));
  }

  /** Every value that it may have had at some time between two steps. */
  during(from: number, to: number = from): Value[] {
    const sent = this.changes.filter(({ sentIn }) => sentIn <= to);
    const isReplaced = (change: Change<Value>): boolean =>
      sent.some((later) => later !== change && later.sentIn >= change.acknowledgedIn && later.acknowledgedIn < from);
    return sent.filter((change) => !isReplaced(change)).map(({ value }) => value);
  }
}
