import { z } from "zod";
import { type Account, DAY } from "../account.js";
import type { Collection } from "../collection.js";
import { missing, Refusal } from "../errors.js";
import type { Served, Stored } from "../objects.js";
import { listOf } from "./expand.js";
import { array, paging, text } from "./params.js";
import type { Router } from "./router.js";

const filter = text.optional();

export function addReads(router: Router, account: Account): void {
  const ofPayment = { payment_intent: filter, charge: filter };
  const status = z.enum(["open", "complete", "expired"]).optional();
  addResource(router, account.intents, {}, { customer: filter });
  addResource(router, account.charges, { payment_intent: filter }, { customer: filter });
  addResource(router, account.sessions, { payment_intent: filter, subscription: filter, customer: filter }, { status });
  addResource(router, account.refunds, ofPayment, {});
  addResource(router, account.disputes, ofPayment, {});
  addResource(router, account.transactions, { source: filter }, { currency: filter, type: filter });
  addResource(router, account.endpoints, {}, {});
  addResource(router, account.warnings, ofPayment, {});
  // A closed review can be retrieved, but is not listed.
  addResource(router, account.reviews, {}, {}, ({ open }) => open);
  addEvents(router, account);
}

type Filters<T> = { [Field in keyof T]?: z.ZodType<string | undefined> };

/** Each filter is named after the field that it must equal. `owners` are those that the collection has an index for. */
export function addResource<T extends Served & Stored>(
  router: Router,
  items: Collection<T>,
  owners: NoInfer<Filters<T>>,
  others: NoInfer<Filters<T>>,
  isListed: (item: T) => boolean = () => true,
): void {
  const filters = { ...owners, ...others };
  router.on("GET", `${items.url}/:id`, items.kind, {}, (_, id) => items.get(id));
  router.on("GET", items.url, listOf(items.kind), { ...paging, ...(filters as Record<never, never>) }, (query) => {
    const given = Object.entries(query).filter(([name]) => name in filters) as [string, string][];
    const owner = given.find(([name]) => name in owners)?.[1];
    const matches = (item: T): boolean => given.every(([name, value]) => Reflect.get(item, name) === value);
    return items.page(query, owner, (item) => isListed(item) && matches(item));
  });
}

function addEvents(router: Router, account: Account): void {
  const { events } = account;
  const oldest = (): number => account.seconds() - 30 * DAY;
  router.on("GET", `${events.url}/:id`, events.kind, {}, (_, id) => {
    const event = events.get(id);
    if (event.created < oldest()) throw missing(events.kind, id);
    return event;
  });
  const filters = { ...paging, type: filter, types: array(text, 20).optional() };
  router.on("GET", events.url, listOf(events.kind), filters, ({ type, types, ...query }) => {
    if (type && types) throw new Refusal("You may only specify one of these parameters: type, types.");
    const pattern = new RegExp(`^${(type ?? "*").replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`);
    const created = { ...query.created, gte: Math.max(query.created?.gte ?? 0, oldest()) };
    const wanted = (event: { type: string }): boolean => types?.includes(event.type) ?? pattern.test(event.type);
    return events.page({ ...query, created }, undefined, wanted);
  });
}
