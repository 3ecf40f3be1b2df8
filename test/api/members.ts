import { expect } from "vitest";
import type { Member, Role } from "../../src/index.js";
import type { Fields } from "../support/events.js";
import type { Shop } from "../support/shop.js";
import { DAY } from "../support/time.js";

export interface Holder extends Member {
  key: string;
  /** Calls the API with this member's key. */
  api(method: string, path: string, body?: unknown, headers?: object): Promise<{ status: number; body: Fields }>;
}

/** Creates a key or a user, named after its role unless `fields` says otherwise. */
export async function enrol(shop: Shop, of: string, role: Role, fields: Fields = {}): Promise<Holder> {
  const created = await shop.api<Member & { key: string }>("POST", `/v1/${of}`, { name: role, role, ...fields });
  expect(created).toMatchObject({ status: 201 });
  return {
    ...created.body,
    async api(method, path, body, headers) {
      const init = { method, headers: { ...bearer(created.body.key), ...headers }, body: JSON.stringify(body) };
      const response = await shop.fetch(path, init);
      return { status: response.status, body: (await response.json()) as Fields };
    },
  };
}

export function bearer(key: string): { authorization: string } {
  return { authorization: `Bearer ${key}` };
}

/** A sign-in that lasts a week. The API lists and ends them, but makes none. */
export async function storeSignIn(shop: Shop, id: string, userId: string): Promise<void> {
  await shop.sql(
    `insert into tillbook_sign_ins (id, user_id, method, token_hash, created_at, expires_at)
      values (?, ?, 'password', ?, ?, ?)`,
    [id, userId, id, Date.now(), Date.now() + 7 * DAY],
  );
}
