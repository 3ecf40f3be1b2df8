import { SettingsError } from "../base/errors.js";
import { sqlite } from "../store/sqlite.js";
import type { Store } from "../store/store.js";

/** Chooses the store for `TILLBOOK_DATABASE`. Nothing is opened or created until the result is called. */
export function chooseStore(database: string): () => Store {
  // A URL may hold a password, so it is never quoted.
  if (/^postgres(ql)?:/i.test(database)) {
    throw new SettingsError("store", "is a PostgreSQL URL, which this version cannot use. Give a SQLite file's path.");
  }
  if (database.includes("://")) throw new SettingsError("store", "must be the path of a SQLite file, not a URL");
  return () => sqlite(database);
}
