import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({
  property,
  message: "Names from a profile must stay text. Build elements with h().",
}));

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["src/main/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-console": "error", "no-restricted-properties": ["error", ...markupSinks] },
  },
  { files: ["src/test/**", "node/**"], languageOptions: { globals: globals.node } },
];
