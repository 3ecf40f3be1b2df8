// `tillbook/provider`: what it takes to add a provider.

export { InvalidRequest, SettingsError } from "../base/errors.js";
export { parseJson } from "../http/body.js";
export { type AddressRange, isWithin, readRanges } from "../http/ip-ranges.js";
export { callOut, Unreachable } from "../http/outbound.js";
export { Pace } from "../http/outbound-throttle.js";
export { checkSignedTime, type SignatureCheck, signedByAny } from "../http/signatures.js";
export { readServiceUrl } from "../http/url.js";
export { fromDecimal, toDecimal } from "../money/money.js";
export type * from "./abilities.js";
export type * from "./billing.js";
export type * from "./capabilities.js";
export type * from "./closing-receipts.js";
export * from "./decimal-amounts.js";
export type { unlessUnreadable } from "./errors.js";
export { TurnedAway, Unreadable, understood } from "./errors.js";
export type * from "./holds.js";
export { readSecrets } from "./options.js";
export * from "./ownership.js";
export type * from "./payment-states.js";
export type * from "./provider.js";
export type { IdOwner } from "./provider.js";
export { BECAUSE, type ProtectedFields, withProviderOptions } from "./provider-options.js";
export * from "./receipt-math.js";
export * from "./rest-client.js";
