"""Where Learn opens: the chapters, and a short path for a class."""

from functools import cache

import streamlit as st

from segviz.lessons.registry import CHAPTERS, ONE_HOUR, Chapter, load_lessons
from segviz.lessons.scene import Scene
from segviz.ui.pages.learn.lesson import build_exhibit, go_to, name_lesson
from segviz.viz.thumbnail import draw_thumbnail


def show_overview() -> None:
    with st.container(key="overview", gap="small"):
        st.markdown(
            "### Why does a segmentation score what it does?\n"
            "A computer outlines an organ, and one number says how well it did. These lessons show "
            "what such numbers count, and when they mislead. Each begins with a picture and a "
            "guess. You need no files, and every term is explained where it appears."
        )
        with st.container(key="note-path", horizontal=True, vertical_alignment="center"):
            st.markdown("**A class of one hour:**", width="content")
            for id in ONE_HOUR:
                _offer_lesson(id, "path")
        with st.container(key="chapters"):
            for number, chapter in enumerate(CHAPTERS, 1):
                _show_chapter(number, chapter)


def _show_chapter(number: int, chapter: Chapter) -> None:
    with st.container(border=True, horizontal=True, height="stretch", key=f"chapter-{number}"):
        st.image(_draw_cover(*chapter.cover), width=130, output_format="PNG")
        with st.container(gap=None):
            st.markdown(f"**{chapter.title}**  \n{chapter.summary}")
            for id in chapter.lessons:
                _offer_lesson(id, "chapter")


def _offer_lesson(id: str, place: str) -> None:
    st.button(name_lesson(id), f"open-{place}-{id}", type="tertiary", on_click=go_to, args=[id])


@cache
def _draw_cover(id: str, name: str) -> bytes:
    scene = build_exhibit(id, **load_lessons()[id].settings({})).scene
    merged = Scene(scene.reference > 0, {name: scene.predictions[name] > 0})
    return draw_thumbnail(merged.pair(), None, 260)
