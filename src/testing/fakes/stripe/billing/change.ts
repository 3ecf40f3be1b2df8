import { isDeepStrictEqual } from "node:util";

/** The fields of `before` that `after` has changed. */
export function differences<T extends object>(before: Partial<T>, after: T): Partial<T> {
  const changed = Object.entries(before).filter(([name, value]) => !isDeepStrictEqual(value, Reflect.get(after, name)));
  return Object.fromEntries(changed) as Partial<T>;
}

/** Changes an object, and gives the old values of what changed: an event's `previous_attributes`. */
export function change<T extends object>(object: T, changes: NoInfer<Partial<T>>): Partial<T> {
  const before = Object.fromEntries(Object.keys(changes).map((name) => [name, Reflect.get(object, name)]));
  return differences(before as Partial<T>, Object.assign(object, changes));
}
