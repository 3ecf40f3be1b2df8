import { createHmac } from "node:crypto";
import type { StripeEvent } from "../../src/sandbox/testing.js";
import type { Authenticity, DeliveriesJudge } from "../judge/deliveries.js";
import { MINUTE, SECOND } from "./clock.js";
import type { Cluster } from "./cluster.js";
import { WEBHOOK_SECRET, type World } from "./world.js";

/** Stripe's side of the webhook: it sends each event until one try is answered 200, unless the event is lost. */
export class Webhooks {
  underWay = 0;
  lost = 0;
  /** When the last of the events so far is first tried. */
  lastDueAt = 0;
  private readonly lags = new Map<string, number>();
  private emitted = 0;
  private newestSent = 0;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    private readonly judge: DeliveriesJudge,
  ) {}

  /** Delays every event that names the payment by 20 to 60 minutes, so that none of them gives the others away. */
  holdUp(paymentId: string): void {
    const { history, random } = this.world;
    const minutes = random.between(20, 58);
    this.lags.set(paymentId, minutes * MINUTE);
    history.tell("stripe", "events held up", `${minutes} min for ${paymentId}`);
  }

  /** Sends off the events that have happened since the last call. */
  collect(): void {
    const { world } = this;
    const { history, random } = world;
    for (const event of world.stripe.webhooks.take()) {
      const position = ++this.emitted;
      if (world.strikes("eventLost")) {
        this.lost += 1;
        history.tell("stripe", "event lost", `${event.id} ${event.type}`);
        continue;
      }
      const delayed = world.strikes("eventDelayed");
      if (delayed) history.count("event delayed");
      // Ten minutes is long enough for a snapshot to go out of date.
      const most = delayed ? random.pick([20 * SECOND, MINUTE, 10 * MINUTE]) : 200;
      const delay = this.lagOf(event) + random.between(0, most);
      void this.pursue(event, position, delay);
      if (!world.strikes("eventRepeated")) continue;
      history.count("event repeated");
      void this.pursue(event, position, delay + random.between(0, random.pick([3, MINUTE])));
    }
  }

  /** One delivery. False unless its sender hears a 200. */
  async send(event: { id: string; type: string }, authenticity: Authenticity): Promise<boolean> {
    const { clock, history } = this.world;
    const body = Buffer.from(JSON.stringify(event));
    const time = Math.floor((clock.now - (authenticity === "old signature" ? 6 * MINUTE : 0)) / SECOND);
    const hmac = createHmac("sha256", authenticity === "forged" ? "whsec_guessed" : WEBHOOK_SECRET);
    const signature = `t=${time},v1=${hmac.update(`${time}.`).update(body).digest("hex")}`;
    const header = (name: string): string | null => (name === "stripe-signature" ? signature : null);
    const status = await this.cluster.ask(async (till, node) => {
      const judgeAnswer = this.judge.arrives(event.id, authenticity);
      const answer = await till.deliver("stripe", { header, body });
      if (!answer.ok) throw new Error(answer.code);
      history.tell(node, "event delivered", `${event.id} ${event.type} → ${answer.status} ${answer.verdict}`);
      judgeAnswer(answer);
      return answer.status;
    });
    if (status !== 200 || !this.world.strikes("eventRepeated", 0.25)) return status === 200;
    history.tell("stripe", "answer to an event lost", event.id);
    return false;
  }

  private lagOf(event: StripeEvent): number {
    const lag = [...this.lags].find(([paymentId]) => JSON.stringify(event).includes(paymentId))?.[1];
    if (lag === undefined) return 0;
    // The snapshot goes first, as any other event would have the payment read afresh.
    return event.type === "payment_intent.succeeded" ? lag : lag + MINUTE;
  }

  private async pursue(event: StripeEvent, position: number, delay: number): Promise<void> {
    const { clock, history, random } = this.world;
    this.underWay += 1;
    this.lastDueAt = Math.max(this.lastDueAt, clock.now + delay);
    await clock.sleep(delay);
    if (position < this.newestSent) history.count("event out of order");
    this.newestSent = Math.max(this.newestSent, position);
    for (let pause = 4 * SECOND; !(await this.send(event, "real")); pause = Math.min(2 * pause, MINUTE)) {
      await clock.sleep(Math.max(0, this.cluster.darkUntil - clock.now) + random.between(SECOND, pause));
    }
    this.underWay -= 1;
  }
}
