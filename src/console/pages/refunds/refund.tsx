import type { Child } from "hono/jsx";
import { isUnsent } from "../../../books/rules/unsent-refunds.js";
import { isManual } from "../../../refunds/refund-sources.js";
import type { RefundView } from "../../../refunds/refund-view.js";
import { lookUp } from "../../../text/catalogue.js";
import { type ConsolePage, get, type PageContext, path, usePageContext, type View } from "../../page.js";
import { Amount, Banner, Card, Details, Flash, LinkButton, OrderLink, Time } from "../../ui/components.js";
import { errorPage } from "../../ui/error-page.js";
import { Layout } from "../../ui/layout.js";
import { State, toneOf } from "../../ui/state-badge.js";
import { OrderFigures } from "../orders/totals.js";
import { RefundActions, whyNoApproval } from "./action-buttons.js";
import { explainRefund } from "./explain-status.js";
import { ReceiptItems } from "./receipt-items.js";
import { isBeingSent, isInDoubt, RefundState } from "./refund-state.js";
import { SimilarRefunds } from "./related-refunds.js";

/** Seconds until the page looks again by itself. A queued refund can wait long for a provider that is down. */
function refreshOf(refund: RefundView): number | false {
  if (isBeingSent(refund)) return 1;
  return refund.status === "queued" && !refund.paused && 3;
}

async function refundView(ctx: PageContext, id: string): Promise<View> {
  const { t, moneyText, till } = ctx;
  const refund = await till.refunds.get(id);
  if (!refund) return errorPage(ctx, "not_found");
  const [order, abandonableAt, items, whyNot] = await Promise.all([
    till.orders.get(refund.orderId),
    till.refunds.abandonableAt(refund),
    till.refunds.items(refund),
    whyNoApproval(ctx, refund),
  ]);
  const tone = isBeingSent(refund) ? "info" : toneOf("refundStatus", refund.status);
  return (
    <Layout
      section="refunds"
      title={t.refund.title(moneyText(refund))}
      aside={<RefundState refund={refund} />}
      refresh={refreshOf(refund)}
    >
      <JustDone refund={refund} />
      <Banner tone={tone} title={explainRefund(t, refund)}>
        {isBeingSent(refund) && <p>{t.refund.pageFollows}</p>}
        {isInDoubt(refund) && <UnknownOutcome refund={refund} abandonableAt={abandonableAt} />}
        <SimilarRefunds refund={refund} order={order} />
      </Banner>
      <RefundActions refund={refund} order={order} whyNot={whyNot} />
      <Card title={t.label.details}>
        <Details items={detailsOf(ctx, refund)} />
        {items.length > 0 && <ReceiptItems label={t.refundItems.item} items={items} currency={refund.currency} />}
      </Card>
      {order?.currency === refund.currency && (
        <Card title={t.refund.orderNow}>
          <OrderFigures totals={order.totals} currency={order.currency} />
        </Card>
      )}
    </Layout>
  );
}

/** What came of the post that led here, as far as the refund bears it out. */
function JustDone({ refund: { status, code } }: { refund: RefundView }) {
  const { t, query } = usePageContext();
  if (query.done === "before") return <Banner tone="info" title={t.refund.repeated} text={t.refund.repeatedAdvice} />;
  if (query.done === "approve" && ["awaiting_approval", "refused", "failed", "canceled"].includes(status))
    return <Banner tone="warning" title={t.refund.approvedInVain} />;
  const released = code === "abandoned" ? t.refund.abandoned : t.refund.canceled;
  const ended = status === "canceled" && { cancel: released, abandon: released };
  return <Flash messages={{ approve: t.refund.approved, ...ended }} />;
}

export function detailsOf({ t }: PageContext, refund: RefundView): [string, Child][] {
  const { reason, sentAt, expiresAt, fee, providerId, canceledAt, code } = refund;
  const manual = isManual(refund);
  const isProvidersCode = refund.status === "failed" && code !== null && !lookUp(t.refundCause, code);
  return [
    [t.label.order, <OrderLink id={refund.orderId} />],
    [t.label.reason, reason && <span class="refund-reason">{reason}</span>],
    [t.label.requestedBy, refund.requestedByName ?? t.refund.madeAtProvider],
    [t.refund.approvedBy, refund.approvedByName],
    [t.label.created, <Time at={refund.at} />],
    [t.refund.canceledBy, refund.canceledByName],
    [t.refund.canceledAt, canceledAt && <Time at={canceledAt} />],
    [
      manual ? t.manualRefund.recorded : t.refund.sent,
      refund.adopted ? t.refund.sentEarlier : sentAt && <Time at={sentAt} />,
    ],
    [t.label.expires, isUnsent(refund) && !refund.paused && expiresAt && <Time at={expiresAt} />],
    [t.label.fee, !manual && fee && <Amount {...fee} />],
    [t.label.receipt, refund.receipt && <State of="receiptStatus" is={refund.receipt} />],
    [t.label.payment, manual ? t.manualRefund.payment : `${refund.source} · ${refund.paymentId}`],
    [t.refund.id, <code>{refund.id}</code>],
    [t.refund.providerId, !manual && providerId && <code>{providerId}</code>],
    [t.refund.providerCode, isProvidersCode && <code>{code}</code>],
  ];
}

export const canAbandon = (from: string | null, now: number) => from !== null && Date.parse(from) <= now;

function UnknownOutcome({ refund, abandonableAt }: { refund: RefundView; abandonableAt: string | null }) {
  const { t, href, may, now } = usePageContext();
  return (
    <>
      <p>{t.refund.unknownOutcome}</p>
      {abandonableAt ? <p>{t.refund.abandonableFrom(<Time at={abandonableAt} />)}</p> : <p>{t.refund.sourceRemoved}</p>}
      {canAbandon(abandonableAt, now) && may("reconcile") && (
        <p>
          <LinkButton href={href(path`/refunds/${refund.id}/abandon`)} label={t.abandon.open} />
        </p>
      )}
    </>
  );
}

export const refundPage: ConsolePage = get("/refunds/:id", "read", (ctx, { params }) => refundView(ctx, params.id));
