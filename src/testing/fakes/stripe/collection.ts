import { bisect } from "../binary-search.js";
import { missing } from "./errors.js";
import { idOf, type List, type Ref, type Stored } from "./objects.js";

export interface PageQuery {
  limit?: number;
  starting_after?: string;
  ending_before?: string;
  created?: { gt?: number; gte?: number; lt?: number; lte?: number };
}

/** The objects of one kind, sorted by time so that a page is found by bisection. */
export class Collection<T extends Stored> {
  readonly #all: T[] = [];
  readonly #byId = new Map<string, { item: T; serial: number }>();
  readonly #byOwner = new Map<string, T[]>();
  #added = 0;

  constructor(
    readonly kind: T["object"],
    readonly url: string,
  ) {}

  add(item: T, ...owners: string[]): T {
    this.#byId.set(item.id, { item, serial: this.#added++ });
    this.#insert(this.#all, item);
    for (const owner of owners) this.link(item, owner);
    return item;
  }

  /** Files an object under the id of one that it belongs to. */
  link(item: T, owner: string): void {
    const items = this.#byOwner.get(owner) ?? [];
    this.#byOwner.set(owner, items);
    this.#insert(items, item);
  }

  remove(item: T): void {
    for (const items of [this.#all, ...this.#byOwner.values()]) {
      if (items.includes(item)) items.splice(items.indexOf(item), 1);
    }
    this.#byId.delete(item.id);
  }

  find(ref: Ref): T | undefined {
    return this.#byId.get(idOf(ref))?.item;
  }

  get(ref: Ref, param?: string): T {
    const item = this.find(ref);
    if (!item) throw missing(this.kind, idOf(ref), param);
    return item;
  }

  /** Oldest first: everything, or what belongs to one owner. */
  all(owner?: Ref): readonly T[] {
    return owner === undefined ? this.#all : (this.#byOwner.get(idOf(owner)) ?? []);
  }

  /** Newest first. */
  page(query: PageQuery, owner?: Ref, keep: (item: T) => boolean = () => true): List<T> {
    const { limit = 10, starting_after, ending_before, created = {} } = query;
    const { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity } = created;
    const items = this.all(owner);
    const newer = starting_after === undefined ? undefined : this.get(starting_after, "starting_after");
    const older = ending_before === undefined ? undefined : this.get(ending_before, "ending_before");
    const from = bisect(items, (it) => it.created > gt && it.created >= gte && (!older || this.#order(it, older) > 0));
    const to = bisect(items, (it) => it.created >= lt || it.created > lte || (!!newer && this.#order(it, newer) >= 0));
    const found: T[] = [];
    for (let step = 0; step < to - from && found.length <= limit; step++) {
      const item = items[older ? from + step : to - 1 - step] as T;
      if (keep(item)) found.push(item);
    }
    const data = found.slice(0, limit);
    return { object: "list", data: older ? data.reverse() : data, has_more: found.length > limit, url: this.url };
  }

  // Not always at the end: a test may turn its clock back.
  #insert(items: T[], item: T): void {
    const place = bisect(items, (other) => this.#order(other, item) > 0);
    items.splice(place, 0, item);
  }

  #order(a: T, b: T): number {
    return a.created - b.created || (this.#byId.get(a.id)?.serial ?? 0) - (this.#byId.get(b.id)?.serial ?? 0);
  }
}
