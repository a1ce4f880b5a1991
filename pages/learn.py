"""Why does this happen?"""

import streamlit as st

from tailkit.dashboard.learn_lessons import choice

# The words grow with the screen, so that they can be read from the back of a room.
st.html("""<style>
.st-key-words p, .st-key-exercise p { font-size: clamp(1rem, 1.2vw, 1.5rem) }
.st-key-point h3 { font-size: clamp(1.35rem, 1.7vw, 2.1rem); padding-top: 0 }
</style>""")

lesson = choice()
if lesson.wide:
    words, aside = st.columns([3, 2], gap="medium")
    picture = small_print = st.container()
else:
    words, picture = st.columns([2, 5], gap="medium")
    aside = small_print = words

words.container(key="point").subheader(lesson.point, anchor=False)
words.container(key="words").markdown(lesson.text)
aside.container(key="exercise").info(f"**Try it.** {lesson.exercise}")
stage = picture.container()
small_print.caption(lesson.small_print)
with stage:
    lesson.picture()
