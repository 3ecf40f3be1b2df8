import type { Subscription } from "../../../billing/subscription-view.js";
import { type Catalogue, lookUp } from "../../../text/catalogue.js";
import { usePageContext } from "../../page.js";
import { Badge, Card, Table, Time, type Tone } from "../../ui/index.js";

const TROUBLED = ["past_due", "unpaid", "incomplete"];

/** A status that the provider has added since keeps its own name. */
export function SubscriptionBadge({ t, of }: { t: Catalogue; of: Pick<Subscription, "status" | "active"> }) {
  const tone: Tone = of.active ? "good" : TROUBLED.includes(of.status) ? "warning" : "neutral";
  return <Badge tone={tone}>{lookUp(t.subscriptionStatus, of.status) ?? of.status}</Badge>;
}

export function Subscriptions({ subscriptions, hasMore }: { subscriptions: Subscription[]; hasMore: boolean }) {
  const { t } = usePageContext();
  const date = (at: string | null) => at && <Time at={at} style="date" />;
  return (
    <Card title={t.customer.subscriptions} id="subscriptions">
      <Table
        items={subscriptions}
        columns={[
          {
            label: t.customer.subscription,
            cell: ({ id, source }) => (
              <>
                <code class="id">{id}</code>
                <p class="hint">{source}</p>
              </>
            ),
          },
          {
            label: t.label.status,
            kind: "text",
            cell: (subscription) => (
              <>
                <SubscriptionBadge t={t} of={subscription} />
                <p class="hint">{lookUp(t.subscriptionAdvice, subscription.status)}</p>
              </>
            ),
          },
          { label: t.customer.paidThrough, cell: ({ paidThrough }) => date(paidThrough) ?? t.customer.nothingPaid },
          { label: t.customer.endsOn, cell: ({ cancelAt }) => date(cancelAt) ?? t.customer.noEnd },
          {
            label: t.customer.prices,
            cell: ({ prices }) =>
              prices.map((price) => (
                <p>
                  <code class="id">{price}</code>
                </p>
              )),
          },
        ]}
      />
      {hasMore && <p class="hint">{t.customer.moreSubscriptions(subscriptions.length)}</p>}
      <p class="hint">{t.customer.managedAtProvider}</p>
    </Card>
  );
}
