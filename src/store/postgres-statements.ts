import type pg from "pg";

// Planning a batch's statements costs the server as much as running them, so they are kept prepared. That needs a
// connection that stays with one backend, which a pooler in transaction mode does not give.

const MAX_NAMES = 200;

const direct = new WeakSet<pg.ClientBase>();
const names = new Map<string, string>();

/** A pooler greets its clients with a process id of its own making, and the server with the backend's. */
export function learnIfDirect(client: pg.ClientBase): void {
  client.query<{ pid: number }>("select pg_backend_pid() as pid").then(
    ({ rows }) => "processID" in client && rows[0]?.pid === client.processID && direct.add(client),
    () => {},
  );
}

export function isDirect(client: pg.ClientBase): boolean {
  return direct.has(client);
}

/** Undefined once there are too many, since each takes memory in every backend. */
export function nameOf(sql: string): string | undefined {
  if (!names.has(sql) && names.size < MAX_NAMES) names.set(sql, `tillbook_${names.size}`);
  return names.get(sql);
}
