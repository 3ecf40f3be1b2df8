import type { Order } from "../../../books/orders/view.js";
import { type Query, usePageContext } from "../../page.js";
import { IdLink } from "../../ui/index.js";

/** The id goes in the query, since a browser would resolve one such as ".." in a path. */
export function customerAddress(id: string): [string, Query] {
  return ["/customer", { id }];
}

export function CustomerLink({ id }: { id: string }) {
  return <IdLink href={usePageContext().href(...customerAddress(id))} text={id} />;
}

/** Says that an order is a subscription's invoice. An erased order has no customer, and so no page to lead to. */
export function OfSubscription({ id, customer }: { id: string; customer: Order["customer"] }) {
  const { t, href } = usePageContext();
  return (
    <>
      {customer ? <IdLink href={`${href(...customerAddress(customer))}#subscriptions`} text={id} /> : id}
      <p class="hint">{t.customer.invoiceOf}</p>
    </>
  );
}
