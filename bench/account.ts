/** Made-up credentials, shared by the load and by every contender. */
export const account = {
  shop: "bench",
  apiKey: "bench_admin_key_0123456789abcdef",
  webhookSecret: "whsec_bench0123456789abcdefghijklmnopq",
  secretKey: "sk_test_bench",
};
