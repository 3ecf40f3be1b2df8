import { CompiledQuery } from "kysely";
import { messageOf } from "../../../src/base/errors.js";
import { type Handlers, inTransaction, type Notice, type Transaction } from "../../../src/index.js";
import { type Call, decode, encode, type HandlerStubs, outcomeOf, type Query, type Step, unwrap } from "./protocol.js";

/** The Worker's side of the handlers: each stub calls the real one, in the test process. */
export class RemoteHandlers {
  readonly on: Handlers;
  /** Kept after their handlers return, so that it is the till that refuses a late query. */
  private readonly handles = new Map<string, Transaction>();
  private readonly aborts: Promise<unknown>[] = [];

  constructor(
    stubs: HandlerStubs,
    private readonly url: string,
  ) {
    const kinds = {
      plain: (notice: Notice, { signal }: { signal: AbortSignal }) => this.runPlain(notice, signal),
      inTransaction: inTransaction((notice, tx) => this.runWithin(notice, tx)),
    };
    this.on = Object.fromEntries(
      Object.entries(stubs).map(([type, stub]) => [type, typeof stub === "string" ? kinds[stub] : stub.value]),
    );
  }

  async query(run: string, { through, sql, parameters }: Query): Promise<unknown> {
    const tx = this.handles.get(run) as Transaction;
    if (through === "query") return tx.query(sql, parameters);
    const { rows, numAffectedRows } = await tx.kysely().executeQuery(CompiledQuery.raw(sql, [...parameters]));
    return { rows, changed: Number(numAffectedRows) };
  }

  /** Resolves once the test process has heard of every abort so far. */
  async abortsDelivered(): Promise<void> {
    await Promise.allSettled(this.aborts.splice(0));
  }

  private async runPlain(notice: Notice, signal: AbortSignal): Promise<void> {
    const run = crypto.randomUUID();
    signal.addEventListener("abort", () => {
      this.aborts.push(this.call({ name: "abort", run, reason: messageOf(signal.reason) }));
    });
    await this.follow(run, notice);
  }

  private runWithin(notice: Notice, tx: Transaction): Promise<void> {
    const run = crypto.randomUUID();
    this.handles.set(run, tx);
    return this.follow(run, notice);
  }

  private async follow(run: string, notice: Notice): Promise<void> {
    let step = await this.call({ name: "run", run, notice });
    while ("query" in step) {
      const { query } = step;
      step = await this.call({ name: "answer", run, outcome: await outcomeOf(() => this.query(run, query)) });
    }
    unwrap(step.ended);
  }

  private async call(call: Call): Promise<Step> {
    const response = await fetch(this.url, { method: "POST", body: encode(call) });
    return decode(await response.text());
  }
}
