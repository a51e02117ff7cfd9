import io
import json

import pytest


def edges(book, relation):
    book.export(text := io.StringIO())
    rows = (json.loads(line).get("edge") for line in text.getvalue().splitlines())
    return {(edge["from"], edge["to"]) for edge in rows if edge and edge["relation"] == relation}


@pytest.fixture
def till(project):
    source = """
        # frozen_string_literal: true
        module Shop
          # Takes the money.
          #
          # More on that.
          class Till < Base
            # The most it holds.
            LIMIT = 100
            attr_accessor :total

            # Opens the drawer.
            # @param force [Boolean]
            def open(
              force = false,
              quiet:
            )
              LIMIT
            end

            def self.open = new
            def empty?; end
            def [](key); end
          end
        end
    """
    return project.write({"lib/till.rb": source, "lib/base.rb": "class Shop::Base\n  def empty?; end\nend\n"})


def test_entities_have_their_kind_signature_and_description(till):
    book = till.open()
    found = [book.code_entity(name) for name in ("Shop", "Shop::Till", "Till::LIMIT", "Till#total=")]
    assert [(e.qualified_name, e.type, e.signature, e.description) for e in found] == [
        ("Shop", "module", "module Shop", ""),
        ("Shop::Till", "class", "class Till < Base", "Takes the money."),
        ("Shop::Till::LIMIT", "variable", "LIMIT = 100", "The most it holds."),
        ("Shop::Till.total=", "method", "attr_accessor :total", ""),
    ]
    method = book.code_entity("lib/till.rb:Shop::Till.open")
    assert (method.signature, method.description) == ("def open(force = false, quiet:)", "Opens the drawer.")
    assert method.line_end - method.line_start == 5


def test_a_class_method_has_an_id_apart_from_its_instance_namesake(till):
    ids = {entity.id for entity in till.open().code_search("::open").entities}
    assert ids == {"lib/till.rb:Shop::Till.open", "lib/till.rb:Shop::Till.open(self)"}


@pytest.mark.parametrize("typed", ["Till#empty?", "Shop::Till#empty?", "Till.empty?", "Till#[]"])
def test_names_work_as_ruby_users_write_them(till, typed):
    assert till.open().code_entity(typed).qualified_name == f"Shop::Till.{typed.rpartition('Till')[2][1:]}"


def test_structure_and_uses_are_edges(till):
    book = till.open()
    assert edges(book, "inherits") == {("lib/till.rb:Shop::Till", "lib/base.rb:Shop::Base")}
    assert edges(book, "overrides") == {("lib/till.rb:Shop::Till.empty?", "lib/base.rb:Shop::Base.empty?")}
    assert edges(book, "instantiates") == {("lib/till.rb:Shop::Till.open(self)", "lib/till.rb:Shop::Till")}
    assert edges(book, "reads") == {
        ("lib/till.rb:Shop::Till.open", "lib/till.rb:Shop::Till::LIMIT"),
        ("lib/till.rb:Shop::Till.total", "lib/till.rb:Shop::Till.@total"),
    }


def test_a_class_overrides_what_it_includes_and_not_what_it_prepends(project):
    source = """
        module Under; def run; end; end
        module Over; def run; end; end
        module Macros; end
        class Job
          include Under
          prepend Over
          extend Macros
          def run; end
        end
    """
    book = project.write({"a.rb": source}).open()
    assert edges(book, "inherits") == {("a.rb:Job", "a.rb:Under"), ("a.rb:Job", "a.rb:Over")}
    assert edges(book, "overrides") == {("a.rb:Job.run", "a.rb:Under.run")}
    assert edges(book, "references") == {("a.rb:Job", "a.rb:Macros")}


def test_a_reopened_class_is_one_name(project):
    files = {"a.rb": "class Box\nend\n", "b.rb": "class Box\nend\n", "c.rb": "def make = Box.new\n"}
    assert [node.id for node in project.write(files).open().code_dependents("Box").nodes] == ["c.rb:make"]


def test_requires_are_imports(project):
    main = """
        require "json"
        require "shop/cart"
        require_relative "shop/bill"
        require File.expand_path("../shop/tax", __FILE__)
        require "#{__dir__}/shop/fee"
        module Shop
          autoload :Late, "shop/late"
        end
    """
    names = ("cart", "bill", "tax", "fee", "late")
    files = {f"lib/shop/{name}.rb": "1\n" for name in (*names, "json")}
    book = project.write({"lib/shop.rb": main, **files}).open()
    assert edges(book, "imports") == {("lib/shop.rb", f"lib/shop/{name}.rb") for name in names}


def test_tiers_say_what_an_edge_rests_on(project):
    source = """
        class Lamp
          def light; end
          def own = light
        end
        #: (Lamp) -> void
        def declared(lamp) = lamp.light
        # @param lamp [Lamp]
        def documented(lamp) = lamp.light
        def guessed(thing) = thing.light
    """
    found = project.write({"a.rb": source}).open().code_callers("light").edges
    assert {edge.from_: edge.confidence_score for edge in found} == {
        "a.rb:Lamp.own": 1.0,
        "a.rb:declared": 1.0,
        "a.rb:documented": 0.9,
        "a.rb:guessed": 0.3,
    }


def test_an_example_s_calls_are_its_own(project):
    files = {
        "lamp.rb": "class Lamp\n  def light; end\nend\n",
        "spec/lamp_spec.rb": "describe(Lamp) { context('new') { it { subject.light } } }\n",
        "test/lamp_test.rb": "class LampTest < Test\n  test('on') { Lamp.new.light }\nend\n",
    }
    callers = project.write(files).open().code_callers("light").nodes
    assert {node.id for node in callers} == {"spec/lamp_spec.rb:<it>", "test/lamp_test.rb:LampTest.<test on>"}
