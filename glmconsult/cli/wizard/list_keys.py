"""What the keys do in a list, where questionary's own would let a newcomer pick the wrong line."""

from typing import Any

import questionary
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import Dimension
from questionary.prompts.common import InquirerControl

MOST_SHOWN = 12
SUGGESTED, NONE = -2, -1  # the places of the lines that stand for a whole answer


class Title(str):
    """Questionary searches `title.lower()`. This keeps the search to the name, without its details."""

    name = ""

    def lower(self) -> str:
        return self.name.lower()


class ListKeys:
    """Each line's value is its place."""

    def __init__(self, prompt: questionary.Question, several: bool) -> None:
        windows = prompt.application.layout.find_all_windows()
        window: Any = next(window for window in windows if isinstance(window.content, InquirerControl))
        window.height = Dimension(max=MOST_SHOWN)
        self.control, self.several = window.content, several
        self.search: str | None = None
        self.last_ticked: int | None = None
        if not several:
            self.control.selected_options.clear()  # or it would stay coloured after the pointer left it
        prompt.application.key_processor.after_key_press += self._point_at_the_best_match
        self.bindings = KeyBindings()
        self.bindings.add("<any>")(self._search_beyond_ascii)
        self.bindings.add(" ", eager=True, filter=several)(self._tick)
        self.bindings.add("tab", eager=True)(lambda _: self.control.select_next())
        searching = Condition(lambda: bool(self.control.search_filter))
        self.bindings.add("escape", eager=True, filter=searching)(self._clear_search)
        for key in ("enter", "c-j"):
            self.bindings.add(key, eager=True)(self._accept)

    def _pointed(self) -> int | None:
        place = self.control.get_pointed_at().value
        return None if self.control.search_filter and not self.control.found_in_search else place

    def _search_beyond_ascii(self, event: Any) -> None:
        if event.data.isprintable():
            self.control.add_search_character(event.data)

    def _clear_search(self, _: object) -> None:
        place = self.control.get_pointed_at().value
        self.control.search_filter = None
        self.control.pointed_at = [choice.value for choice in self.control.choices].index(place)

    def _point_at_the_best_match(self, _: object) -> None:
        """Typing "age" finds age, though wage and agent stand before it."""
        if (search := self.control.search_filter) and search != self.search:
            names = [choice.title.name for choice in self.control.filtered_choices]
            word = search.lower()
            ranks = [
                (name != search, name.lower() != word, not name.lower().startswith(word)) for name in names
            ]
            self.control.pointed_at = ranks.index(min(ranks))
        self.search = search

    def _tick(self, event: object) -> None:
        control, place = self.control, self._pointed()
        if place is not None:
            others = [
                other for other in control.selected_options if other != place and min(other, place) >= 0
            ]
            control.selected_options = others if place in control.selected_options else [*others, place]
            self.last_ticked = place
            self._clear_search(event)

    def _accept(self, event: Any) -> None:
        ticked, place = self.control.selected_options, self._pointed()
        if place is None:
            self._clear_search(event)
        elif self.several and self.control.search_filter and place >= 0 and place not in ticked:
            self._tick(event)
        elif place != NONE and (ticked or place == self.last_ticked):
            event.app.exit(result=sorted(ticked))
        else:
            event.app.exit(result=[place])  # pointing at one line is as good as ticking it
