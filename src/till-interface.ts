import type { AccessMethods } from "./access/assemble.js";
import type { JobMethods } from "./assemble-core.js";
import type { BookMethods } from "./books/assemble.js";
import type { IdentityService } from "./books-identity/service.js";
import type { CaseService } from "./cases/service.js";
import type { CheckoutMethods } from "./checkout/assemble.js";
import type { ClosingReceiptMethods } from "./closing-receipts/assemble.js";
import type { CorrectionMethods } from "./corrections/assemble.js";
import type { EffectMethods } from "./effects/assemble.js";
import type { EffectService } from "./effects/service.js";
import type { ErasureService } from "./erasure/service.js";
import type { HoldMethods } from "./holds/assemble.js";
import type { InboxMethods } from "./inbox/assemble.js";
import type { OpsMethods } from "./ops/assemble.js";
import type { NoticePage, NoticeQuery } from "./outbox/feed.js";
import type { ReadModelMethods } from "./read-models/assemble.js";
import type { Reconciliation } from "./reconcile/assemble.js";
import type { RefundBatchMethods } from "./refund-batches/assemble.js";
import type { RefundMethods } from "./refunds/assemble.js";
import type { Statement } from "./statement/statement.js";
import type { SubscriptionMethods } from "./subscriptions/service.js";

export type IdentityCalls = Pick<
  IdentityService,
  "get" | "renameShop" | "renameSource" | "acceptSource" | "forgetSource" | "forgetChannel"
>;

/**
 * The library, less the HTTP API that is built on it. Bad arguments throw `InvalidRequest`.
 * A last argument `by` is the id of the key or user that acts. It is recorded, and for refunds, holds, corrections, keys and users its
 * rights are checked.
 */
export interface Till
  extends InboxMethods,
    BookMethods,
    RefundMethods,
    CorrectionMethods,
    RefundBatchMethods,
    ReadModelMethods,
    AccessMethods,
    OpsMethods,
    JobMethods {
  readonly orders: CheckoutMethods &
    ClosingReceiptMethods &
    BookMethods["orders"] &
    ReadModelMethods["orders"] &
    CorrectionMethods["orders"];
  readonly payments: HoldMethods & CorrectionMethods["payments"];
  readonly reconcile: Reconciliation["methods"];
  readonly effects: EffectMethods;
  readonly subscriptions: SubscriptionMethods;
  readonly customers: Pick<EffectService, "points"> & Pick<ErasureService, "erase">;
  /** The shop, the sources and the channels that the database remembers. */
  readonly identity: IdentityCalls;
  readonly notices: { list(query?: NoticeQuery): Promise<NoticePage> };
  readonly cases: Pick<CaseService, keyof CaseService>;
  readonly statement: Pick<Statement, "csv" | "list" | "totals" | "days" | "download">;
}
