import type { Handlers } from "../../src/index.js";
import type { ClockOffset, ShopSettings } from "./settings.js";

/** A place where a till can run. Everything is asynchronous, because the till may be in another process. */
export interface Backend {
  /** An empty database that no other test sees. */
  createDatabase(): Promise<TestDatabase>;
}

export interface TestDatabase {
  /** Rejects with the till's own message when it refuses to start. */
  start(settings: ShopSettings, on: Handlers, clockOffset: ClockOffset): Promise<RunningTill>;
  /** Runs one statement behind the till's back. Placeholders are `?` on every backend. */
  sql<Row>(text: string, parameters: readonly unknown[]): Promise<Row[]>;
  destroy(): Promise<void>;
}

export interface RunningTill {
  fetch(path: string, init: RequestInit): Promise<Response>;
  setClockOffset(offset: ClockOffset): Promise<void>;
  runJobs(): Promise<{ nextAt: number | null }>;
  stop(): Promise<void>;
}

declare module "vitest" {
  interface ProvidedContext {
    backend: "sqlite" | "postgres" | "workerd";
    /** Only in the project `workerd`. */
    workerdUrls: string[];
    /** Only in the project `postgres`. */
    postgresUrl: string;
  }
}
