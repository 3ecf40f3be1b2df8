import { createHmac } from "node:crypto";
import { WebhookQueue } from "../webhook-queue.js";
import type { Account } from "./account.js";
import { hasEvent, inVersion, previousIn } from "./api-versions.js";
import type {
  Endpoint,
  EventObject,
  EventType,
  ObjectOfEvent,
  SnapshotEvent,
  StripeEvent,
  ThinEvent,
} from "./objects.js";

/** Records what happens as events, and queues those that the account's one endpoint listens to. */
export class Events {
  readonly queue: WebhookQueue<StripeEvent>;
  readonly endpoint: Endpoint;
  /** Set on a connected account, whose events go to its platform's endpoint. */
  platform: { events: Events; accountId: string } | undefined;
  /** They hear of all that happens, in any API version, once its event has been recorded. */
  readonly listeners: ((type: EventType, object: EventObject) => void)[] = [];

  constructor(
    private readonly account: Account,
    private readonly secret: string,
    url: string,
  ) {
    this.queue = new WebhookQueue(account.world, (event) => this.#signed(event));
    this.endpoint = account.endpoints.add({
      ...account.stamp("webhook_endpoint", "we"),
      api_version: null,
      application: null,
      description: null,
      enabled_events: ["*"],
      livemode: account.livemode,
      metadata: {},
      status: "enabled",
      url,
    });
  }

  emit<Type extends EventType>(type: Type, object: ObjectOfEvent<Type>, previous?: Partial<ObjectOfEvent<Type>>): void {
    this.#record(type, object, previous);
    for (const listener of this.listeners) listener(type, object);
  }

  #record(type: EventType, object: EventObject, previous: object | undefined): void {
    const account = this.account;
    const receiver = this.platform?.events ?? this;
    const { apiVersion, eventForm } = receiver.account.settings;
    if (!hasEvent(apiVersion, type)) return;
    const { status, enabled_events } = receiver.endpoint;
    const wanted = status === "enabled" && (enabled_events.includes("*") || enabled_events.includes(type));
    const shown = inVersion(account, object, apiVersion);
    const previous_attributes = previous && { ...previousIn(account, object, previous, apiVersion) };
    const event = account.events.add({
      ...account.stamp("event", "evt"),
      account: this.platform?.accountId,
      api_version: apiVersion,
      data: structuredClone(previous ? { object: shown, previous_attributes } : { object: shown }),
      livemode: account.livemode,
      pending_webhooks: wanted ? 1 : 0,
      request: account.caller?.cause ?? { id: null, idempotency_key: null },
      type,
    });
    if (wanted && eventForm !== "thin") receiver.queue.push(event);
    if (wanted && eventForm !== "snapshot") receiver.queue.push(this.thin(event));
  }

  thin(event: SnapshotEvent): ThinEvent {
    const { object } = event.data;
    return {
      id: event.id.replace("evt_", event.livemode ? "evt_v2" : "evt_test_"),
      object: "v2.core.event",
      context: event.account,
      created: new Date(event.created * 1000).toISOString(),
      livemode: event.livemode,
      related_object: { id: object.id, type: object.object, url: this.account.urlOf(object) },
      snapshot_event: event.id,
      type: `v1.${event.type}`,
    };
  }

  #signed(event: StripeEvent): Request {
    // Indented as Stripe's are, which catches a handler that verifies re-serialised JSON.
    const body = JSON.stringify(event, null, 2);
    const time = this.account.seconds();
    const signature = createHmac("sha256", this.secret).update(`${time}.${body}`).digest("hex");
    const headers = {
      "content-type": "application/json; charset=utf-8",
      "stripe-signature": `t=${time},v1=${signature}`,
    };
    return new Request(this.endpoint.url, { method: "POST", headers, body, redirect: "manual" });
  }
}
