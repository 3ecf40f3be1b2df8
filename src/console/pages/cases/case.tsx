import { MANUAL } from "../../../books/model/book.js";
import type { Case } from "../../../cases/service.js";
import { disputeReasonText } from "../../../text/dispute-reason.js";
import type { ConsolePage, PageContext, View } from "../../page.js";
import { get, path, post, redirect, usePageContext } from "../../page.js";
import {
  Banner,
  Card,
  Details,
  ExternalLink,
  errorPage,
  IdLink,
  Layout,
  OrderLink,
  State,
  Time,
} from "../../ui/index.js";
import { OrderState } from "../orders/table.js";
import { OutcomeBanner } from "./outcome.js";
import { retryReceipt } from "./remedies/closing-receipts.js";
import { replay, retry, sweep } from "./remedies/connections.js";
import { accept } from "./remedies/corrections.js";
import { REMEDIES } from "./remedies/index.js";
import { isBlocked, type Remedy, type Situation, situationOf } from "./remedies/remedy.js";
import { offersOf, RemedyList } from "./remedy-list.js";
import { closingAction, Resolution, ResolveForm, resolvePage } from "./resolution.js";

async function caseView(ctx: PageContext, id: string): Promise<View> {
  const { t, till, lang } = ctx;
  const of = await till.cases.get(id, { lang });
  if (!of) return errorPage(ctx, "not_found");
  const isOpen = of.state === "open";
  const situation = await situationOf(ctx, of);
  // A note ships nothing, so a case that was resolved with one still offers to accept its order.
  const remedies = REMEDIES[of.kind].filter((remedy) => isOpen || (remedy === accept && of.resolvedBy !== null));
  const [offered, action] = await Promise.all([offersOf(situation, remedies), closingAction(ctx, of)]);
  return (
    <Layout
      section="cases"
      title={t.caseKind[of.kind]}
      aside={<State of="caseState" is={of.state} />}
      up={{ path: "/cases", label: t.section.cases }}
    >
      <OutcomeBanner of={of} />
      <Card>
        <p class="gist">{of.summary}</p>
        <Deadline of={of} />
        {isOpen && <Banner tone="info" title={t.label.whatToDo} text={of.advice} />}
        {!isOpen && offered.length > 0 && <Banner tone="warning" title={t.resolution.notShipped} />}
        {offered.length > 0 && <RemedyList caseId={id} offered={offered} />}
      </Card>
      <div class="beside">
        {isOpen ? <ResolveForm situation={situation} offered={offered} /> : <Resolution of={of} action={action} />}
        <Facts {...situation} />
      </div>
    </Layout>
  );
}

function Deadline({ of: { dueBy } }: { of: Case }) {
  const { t, now } = usePageContext();
  if (dueBy === null) return null;
  const isPast = Date.parse(dueBy) < now;
  return (
    <Banner tone={isPast ? "bad" : "warning"}>
      <strong>
        {isPast ? t.cases.wasDueBy : t.cases.dueBy} <Time at={dueBy} />
      </strong>
    </Banner>
  );
}

function Facts({ of, order }: Situation) {
  const { t, href } = usePageContext();
  const { orderId, source, refundId, eventId, channel, detail, url } = of;
  return (
    <Card title={t.label.details}>
      <Details
        items={[
          [t.cases.openedAt, <Time at={of.openedAt} />],
          [t.label.order, order ? <OrderLink id={order.id} /> : orderId],
          [t.cases.orderNow, order && <OrderState order={order} />],
          [
            t.label.source,
            of.kind === "source_unreachable" && source ? (
              <IdLink href={href("/reads", { source, failing: "true" })} text={source} />
            ) : source === MANUAL ? (
              t.order.recordedByStaff
            ) : (
              source
            ),
          ],
          [t.label.payment, source !== MANUAL && of.paymentId],
          [t.label.refund, refundId && <IdLink href={href(path`/refunds/${refundId}`)} text={refundId} />],
          [
            t.label.event,
            source && eventId && <IdLink href={href("/event", { source, id: eventId })} text={eventId} />,
          ],
          [t.label.channel, channel && <a href={href("/effects", { channel })}>{t.link.channelEffects}</a>],
          [t.caseKind.dispute, of.disputeId && (url ? <ExternalLink href={url} label={of.disputeId} /> : of.disputeId)],
          [t.label.reason, of.kind === "dispute" && disputeReasonText(t, of.reason)],
          [t.cases.detail, detail && <code lang="en">{detail}</code>],
          [t.label.case, <code>{of.id}</code>],
        ]}
      />
    </Card>
  );
}

/** The button of a remedy that needs no form. It runs only if the case still offers it. */
function buttonPage(remedy: Remedy): ConsolePage {
  return post(`/cases/:id/${remedy.name}`, remedy.right, async (ctx, { params: { id }, by }) => {
    const of = await ctx.till.cases.get(id);
    if (!of) return errorPage(ctx, "not_found");
    const isOffered = of.state === "open" && REMEDIES[of.kind].includes(remedy);
    const [offer] = isOffered ? await remedy.offers(await situationOf(ctx, of)) : [];
    const outcome = offer && !isBlocked(offer) ? await offer.step?.run("", by) : undefined;
    return redirect(ctx, path`/cases/${id}`, { done: outcome?.is ?? "outdated" });
  });
}

export const casePages: ConsolePage[] = [
  get("/cases/:id", "read", (ctx, { params }) => caseView(ctx, params.id)),
  resolvePage,
  ...[sweep, replay, retry, retryReceipt].map(buttonPage),
];
