declare module "currency-codes/data.js" {
  const currencies: { code: string; digits: number }[];
  export default currencies;
}
