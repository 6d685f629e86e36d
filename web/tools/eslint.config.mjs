import js from "@eslint/js";

// Names are TypeScript's to check, which knows the browser's.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: ["error", "smart"] } }];
