import type { SettingsError } from "../../src/base/errors.js";

/** What an operator can change between two starts of a node. */
export interface NodeSettings {
  shop: string;
  /** The provider's options, by the source's name. */
  sources: Readonly<Record<string, object>>;
  /** False leaves the callback out, where the shop has one. */
  callback: boolean;
}

/** What outlasts a node's process. */
export interface Machine {
  readonly name: string;
  /** How far its wall clock is ahead of the true time. */
  clockError: number;
  /** For its next start. */
  settings: NodeSettings;
  /** Told how the first start with these settings ends, when it is not by a fault. */
  onStart?(refusal?: SettingsError): void;
}
