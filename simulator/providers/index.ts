import { cloudpayments } from "./cloudpayments.js";
import { paypal } from "./paypal.js";
import { stripe } from "./stripe/index.js";
import { yookassa } from "./yookassa.js";

export const PROFILES = { stripe, yookassa, cloudpayments, paypal };

export type ProviderName = keyof typeof PROFILES;
export const PROVIDER_NAMES = Object.keys(PROFILES) as ProviderName[];
