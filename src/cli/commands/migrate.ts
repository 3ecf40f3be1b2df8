import { systemHost } from "../../base/host.js";
import { namingVariable, readDatabase } from "../../runtime/settings.js";
import { Database } from "../../store/database.js";
import { migrate } from "../../store/migrate.js";
import { type ConfigFlag, loadEnv } from "../environment.js";
import { type JsonFlag, printData } from "../output.js";
import { chooseStore } from "../store.js";

/** Needs only the database's setting, so that a release step can run it without the secrets. */
export async function migrateDatabase(flags: ConfigFlag & JsonFlag): Promise<void> {
  const env = loadEnv(flags);
  try {
    const store = await chooseStore(readDatabase(env))();
    const result = await migrate(new Database(store, systemHost)).finally(() => store.close());
    printData(flags, result, ({ from, to }) => [
      from === to ? `The database already has schema ${to}.` : `Migrated the database from schema ${from} to ${to}.`,
    ]);
  } catch (error) {
    throw namingVariable(error, env);
  }
}
