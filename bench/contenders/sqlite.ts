import { join } from "node:path";
import Database from "better-sqlite3";
import type { Engine } from "./database.js";

export const sqlite: Engine = {
  name: "sqlite",
  async create(folder) {
    const location = join(folder, "shop.db");
    let db: Database.Database | undefined;
    return {
      location,
      async rows<Row>(query: string) {
        db ??= new Database(location, { fileMustExist: true });
        return db.prepare<[], Row>(query).all();
      },
      close: async () => void db?.close(),
    };
  },
};
