import { getLogger } from "@logtape/logtape";
import { sleep } from "../base/host.js";
import type { Mode } from "../base/input.js";
import { SECOND } from "../base/time.js";
import { Unreachable } from "../http/outbound.js";
import { LEASE_MS, type Lease } from "../outbox/jobs.js";
import type { Queue, RunOutcome } from "../outbox/worker.js";
import type { Reading } from "../providers/abilities.js";
import { GroupCommit } from "../store/group-commit.js";
import { type FinishedRead, landReads, type ReadOutcome } from "./landing.js";
import { rereadOf, rereadQueue } from "./marks.js";
import type { Parts } from "./parts.js";

const log = getLogger(["tillbook", "reconcile"]);

const POLL_MS = 50;
/** Long enough for a dead worker's lease to lapse. */
const PATIENCE = LEASE_MS + 5 * SECOND;

/** Somebody who waits for a read that begins after they asked. */
interface Asker {
  reference: string;
  outcome?: ReadOutcome;
}

/** The one gate through which a source's payments are read. Only a lease's holder writes, so reads land in order. */
export class Rereads implements Queue {
  readonly name: string;
  readonly concurrency = 8;
  private answeredAt = 0;
  private readonly askers = new Set<Asker>();
  private readonly commits: GroupCommit<FinishedRead, ReadOutcome>;

  constructor(
    private readonly parts: Parts,
    private readonly source: string,
    private readonly read: (reference: string) => Promise<Reading>,
    mode: Mode,
  ) {
    this.name = rereadQueue(source);
    this.commits = new GroupCommit(parts.database, (tx, reads) => landReads(tx, parts, source, mode, reads));
  }

  async run(lease: Lease): Promise<RunOutcome> {
    const askers = [...this.askers].filter(({ reference }) => reference === lease.key);
    const reading = await this.read(lease.key).catch((thrown: unknown): FinishedRead["reading"] => {
      const error = this.parts.explain(thrown);
      log.warn("Cannot read {reference} from {source}: {error}", { reference: lease.key, source: this.source, error });
      const othersSucceed = lease.failingSince !== null && this.answeredAt > lease.failingSince;
      return {
        kind: "failed",
        error,
        fault: !(thrown instanceof Unreachable) ? "answer" : othersSucceed ? "payment" : "provider",
      };
    });
    if (reading.kind !== "failed") this.answeredAt = this.parts.database.host.now();
    const outcome = await this.commits.submit({ lease, reading });
    for (const asker of askers) asker.outcome = outcome;
    return outcome.kind === "failed" ? "failed" : "succeeded";
  }

  /** Reads and books the payment that the reference leads to, with a read that begins after this call. */
  async readNow(reference: string): Promise<ReadOutcome> {
    const outcome = await this.readOne(reference);
    return outcome.kind === "alias" ? this.readOne(outcome.paymentId) : outcome;
  }

  private async readOne(reference: string): Promise<ReadOutcome> {
    const { database, outbox } = this.parts;
    const asker: Asker = { reference };
    const deadline = database.host.now() + PATIENCE;
    this.askers.add(asker);
    try {
      while (!asker.outcome && database.host.now() < deadline) {
        const ran = await outbox.worker.runOne(rereadOf(this.source, reference), "always");
        // Another process is reading it, or the result could not be written.
        if (!asker.outcome && ran !== "succeeded") await sleep(database.host, ran ? SECOND : POLL_MS);
      }
      return asker.outcome ?? { kind: "failed", error: "an earlier read of this payment has not ended" };
    } finally {
      this.askers.delete(asker);
    }
  }
}
