import assert from "node:assert/strict";
import { test } from "node:test";
import { briefName, fitName, splitName } from "../../main/resources/page/names.js";
import { forSeeds } from "./fixtures.js";

test("a long native name keeps only its path", () => {
  const briefByName = {
    "void v8::internal::Body::Iterate<v8::Visitor<int> >(v8::Object, void (*)(int)) const":
      "v8::internal::Body::Iterate",
    "v8::internal::(anonymous namespace)::Invoke(v8::internal::Isolate*)": "v8::internal::Invoke",
    "geometry::shapes::Polygon::operator()(geometry::Point const&)": "geometry::shapes::Polygon::operator()",
    "geometry::shapes::Polygon::operator<(geometry::Polygon const&)": "geometry::shapes::Polygon::operator<",
    "<alloc::vec::Vec<T> as core::iter::FromIterator<T>>::from_iter": "alloc::vec::Vec::from_iter",
    "area::of(int)": "area::of(int)",
  };
  for (const [name, brief] of Object.entries(briefByName)) assert.equal(briefName(name), brief);
});

test("a name loses its packages before its end", () => {
  const fitted = [30, 16, 8, 4].map((room) => fitName("java.util.HashMap.resize", room));
  assert.deepEqual(fitted, ["java.util.HashMap.resize", "HashMap.resize", "resize", "res…"]);
});

test("any name fits its room, and is never empty", () => {
  const parts = ["a", "name", "::", ".", "/", "<", ">", "(", ")", " ", " const", "operator", " as "];
  forSeeds((random) => {
    const name = Array.from({ length: 1 + random(60) }, () => parts[random(parts.length)]).join("");
    const room = 3 + random(60);
    const { length } = fitName(name, room);
    assert.ok(length > 0 && length <= room);
  });
});

test("a name's scope leaves it its class", () => {
  const scopes = ["v8::internal::Heap::Scavenge", "java.util.HashMap.resize", "pp.next", "main"].map(splitName);
  assert.deepEqual(
    scopes.map(({ scope }) => scope),
    ["v8::internal::", "java.util.", "", ""],
  );
});
