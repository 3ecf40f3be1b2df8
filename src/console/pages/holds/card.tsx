import { rolesWith } from "../../../access/rights.js";
import { isUnderWay } from "../../../books/model/hold.js";
import type { Order } from "../../../books/orders/view.js";
import type { OpenHold } from "../../../holds/previews.js";
import { lookUp } from "../../../text/catalogue.js";
import { usePageContext } from "../../page.js";
import { Amount, Banner, Card, Details, LinkButton, Time } from "../../ui/index.js";
import { holdPath } from "./address.js";

const isWaiting = ({ hold }: Order["payments"][number]): boolean =>
  Boolean(hold?.operation && isUnderWay(hold.operation));

/** On the order's page, says how a capture or a release has just ended. */
export function HoldFlash() {
  const { t, query } = usePageContext();
  const { done, outcome = "" } = query;
  if (done !== "hold") return null;
  if (outcome === "capture" || outcome === "release") return <Banner tone="good" title={t.hold.done[outcome]} />;
  const why = lookUp(t.holdObstacle, outcome);
  return why ? <Banner tone="warning" title={t.hold.notDone} text={why} /> : null;
}

export function HoldFacts({ hold }: { hold: OpenHold }) {
  const { t } = usePageContext();
  return (
    <Details
      items={[
        [t.hold.held, <Amount {...hold} />],
        [t.hold.lapses, hold.until ? <Time at={hold.until} /> : t.hold.lapseUnknown],
        [t.label.payment, <span class="id">{`${hold.source} · ${hold.id}`}</span>],
      ]}
    />
  );
}

/** What is under way, and a card for each hold with what can be done about it. */
export function Holds({ order, holds }: { order: Order; holds: OpenHold[] }) {
  const { t, moneyText } = usePageContext();
  return (
    <>
      {order.payments.filter(isWaiting).map(({ hold, currency }) => {
        const { kind = "capture", amount = 0 } = hold?.operation ?? {};
        return (
          <Banner
            tone="info"
            title={t.hold.underWay[kind](moneyText({ amount, currency }))}
            text={t.hold.keepsTrying}
          />
        );
      })}
      {holds.map((hold) => (
        <Card title={t.hold.title}>
          <HoldFacts hold={hold} />
          <Offers orderId={order.id} hold={hold} />
        </Card>
      ))}
    </>
  );
}

function Offers({ orderId, hold }: { orderId: string; hold: OpenHold }) {
  const { t, may, href } = usePageContext();
  const { capture, release } = hold.obstacles;
  // The banner above says so.
  if (capture === "under_way") return null;
  const roles = rolesWith("capture").flatMap((role) => (role === "shop" ? [] : t.role[role]));
  return (
    <>
      {capture && <p class="hint">{lookUp(t.holdObstacle, capture)}</p>}
      {!release && !may("capture") && <p class="hint">{t.hold.notYourRole(roles.join(", "))}</p>}
      {!release && may("capture") && (
        <div class="row">
          {!capture && (
            <LinkButton href={href(holdPath(orderId, hold, "capture"))} label={t.hold.capture} kind="primary" />
          )}
          <LinkButton href={href(holdPath(orderId, hold, "release"))} label={t.hold.release} />
        </div>
      )}
    </>
  );
}
