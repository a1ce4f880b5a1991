"""Why does this happen?"""

import streamlit as st

from tailkit.dashboard.learn_lessons import choice

# The words and charts grow with the screen, so that they can be read from the back of a room.
# Streamlit would leave the last page's sidebar standing, empty.
st.html("""<style>
[data-testid=stSidebar], [data-testid=stExpandSidebarButton] { display: none }
.st-key-words p, .st-key-exercise p { font-size: clamp(1rem, 1.2vw, 1.5rem) }
.st-key-lesson p, .st-key-small_print p, .st-key-picture :is(p, li) { font-size: clamp(14px, 1vw, 20px) }
.st-key-point h3 { font-size: clamp(1.35rem, 1.7vw, 2.1rem); padding-top: 0 }
[class*=st-key-case_] { flex: none; height: clamp(260px, 100vh - 130px - 21vw, 36vw) }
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
stage = picture.container(key="picture")
small_print.container(key="small_print").caption(lesson.small_print)
with stage:
    lesson.picture()
