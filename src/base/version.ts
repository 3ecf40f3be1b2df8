/** The package's version. It is written here as well because a Worker has no package.json; a test compares them. */
export const VERSION = "0.3.0";
