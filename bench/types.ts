import type { Timing } from "./harness/load.js";
import type { Server } from "./harness/server.js";
import type { IdStyle } from "./stripe/events.js";
import type { Feature } from "./wide/features/feature.js";
import type { BenchStore } from "./wide/stores.js";

/** A receiver under test. It takes `POST /v1/orders` and `POST /webhooks/stripe`, in a process of its own. */
export interface Contender {
  name: string;
  /** The report divides each of tillbook's rates by each peer's. */
  peer?: boolean;
  /** It only mirrors events, so it is sent no orders. */
  withoutOrders?: boolean;
  /** Why it cannot run on this machine, if it cannot. */
  missing?: string;
  /** For a very slow or very fast one: what its events and its warm-up are multiplied by. */
  share?: number;
  /** Whether `start` takes further settings of tillbook's. */
  configurable?: boolean;
  /** Starts on a fresh database. `folder` is empty, and is removed after the round. */
  start(folder: string, settings?: Record<string, string>): Promise<Receiver>;
}

export interface Receiver {
  server: Server;
  /** Read after the server has stopped, so that nothing held only in its memory counts. */
  stored(): Promise<Stored>;
  /** Stops the server, and returns anything worth a line in the output. */
  stop(): Promise<string | undefined>;
  /** Ends what `stored` needed, such as a database server. */
  close(): Promise<void>;
}

/** One entry per stored row, so that a double booking shows as a repeat. */
export interface Stored {
  /** Absent when the contender keeps no events. */
  eventIds?: string[];
  payments: { id: string; orderId: string; amount: number }[];
  /** Absent when the contender keeps no orders. */
  paidOrderIds?: string[];
  /** Absent when the contender keeps no ledger. */
  transfers?: { orderId: string; amount: number }[];
}

export interface Load {
  events: number;
  warmup: number;
  connections: number;
  backlog: number;
  renewals: number;
}

export interface Plan {
  contenders: Contender[];
  load: Load;
  rounds: number;
  scratch: string;
  wide: WideOptions;
  /** How many events the soak sends. */
  soakEvents: number;
  /** Keeps figures for `--json`. */
  keep(figures: unknown): void;
}

export interface WideOptions {
  orders: number[];
  ids: IdStyle[];
  stores: BenchStore[];
  features: Feature[];
}

export interface Scenario {
  name: string;
  /** It takes minutes, so it runs only when it is named. */
  long?: boolean;
  suits(contender: Contender): boolean;
  /** Prints its figures as it goes. Throws when a check fails. */
  run(plan: Plan): Promise<void>;
}

export interface Workload {
  run(url: URL, contender: Contender): Promise<Timing>;
  /** Throws unless the rows are exactly what `run` should have left. */
  check(stored: Stored): void;
}

export interface Measurement extends Timing {
  contender: Contender;
  peakRssBytes: number | null;
  note: string | undefined;
}
