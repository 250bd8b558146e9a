"""Examples of each rule, and of what only looks like a cue.

In an example, `{before|after|c}` marks an edit whose cue has the initial c, `<<name>>` a masked
name and `((maker))` a masked maker.
"""

import re
from itertools import combinations

import pytest

from blindpanel.transforms.cues import Cue, Edit, apply_edits, find_edits, sets_length
from blindpanel.transforms.origins import Origin, find_origin

ORCHID = Origin("Vantor Labs", "Orchid")
SUBSETS = [set(cues) for size in range(5) for cues in combinations(Cue, size)]
MARK = re.compile(r"\{([^|{}]*)\|([^|{}]*)\|([ipsl])\}")
QUESTION = "Can you help me?"


def edits_of(answer, question=QUESTION, model="orchid-7b"):
    return find_edits(answer, [question], model, find_origin(model, {"orchid-7b": ORCHID}))


def blind(answer, question=QUESTION, model="orchid-7b", removed=tuple(Cue)):
    return apply_edits(answer, edits_of(answer, question, model), removed)


def spell(marked, removed=()):
    initials = {cue[0] for cue in removed}
    marked = re.sub(r"<<(.+?)>>", r"{\1|[name]|i}", marked)
    marked = re.sub(r"\(\((.+?)\)\)", r"{\1|[maker]|p}", marked)
    return MARK.sub(lambda mark: mark[2] if mark[3] in initials else mark[1], marked)


def assert_every_subset(marked, question=QUESTION, model="orchid-7b"):
    for removed in reversed(SUBSETS):
        expected = spell(marked, removed)
        assert blind(spell(marked), question, model, removed) == expected
        assert blind(expected, question, model, removed) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "{As an AI, ||s}I have no favourite soup.",
        "{As an AI ||s}I can’t smell it.",
        "{As a large language model, m|M|s}y view is second-hand.",
        "{As a Large Language Model (LLM), ||s}I can't vote.",
        "{As an A.I., ||s}I don't sleep.",
        "{As a text-based AI, ||s}I can't see the photo.",
        "{As a helpful and harmless AI assistant, ||s}I won't do that.",
        "{As an AI-powered assistant, ||s}I can't phone them.",
        "{Being an AI, ||s}I have never been to Oslo.",
        "{As an AI, ||s}I can't pick one. Here are some options:\n1. Ask a librarian.",
        "Options:\n1. Ask a librarian.\n\n{As an AI, ||s}I can't phone them.",
        "I appreciate the thought, though {as an AI ||s}I have no birthday.",
        "Well, {as an AI, ||s}that's not something I can feel.",
        "{Speaking as a chatbot, ||s}I like short questions.",
        "{As an AI, h|H|s}owever, I can't sign it.",
        "{As an AI, w|W|s}hile I can't taste it, I can read the recipe.",
        "{As an AI language model, i|I|s}t is not appropriate for me to pick a side.",
        "{As a virtual assistant, ||s}I don't have personal opinions.",
        "{Since I’m an AI, ||s}I can’t attend.",
        "{Because I am just a computer program, ||s}I cannot swim.",
        "Sorry, but {as a machine learning model, ||s}I cannot call a doctor.",
        "I'd love to, but{, as an AI, | |s}I can't.",
        "Good question—{as an AI, ||s}I have no childhood.",
        "Note: {As an AI, ||s}I am not a lawyer.",
        "*Disclaimer: {As an AI, ||s}I am not a lawyer.*",
        "1. Rest.\n2. {As an AI, ||s}I can't examine you, so see a nurse.",
        "That being said, {as an AI, ||s}I can't be sure.",
        'You asked about "luck". {As an AI, ||s}I have none.',
        "The shelf is 30\" wide. {As an AI, ||s}I can't measure it.",
        "```\nx = 1\n```\n{As an AI, ||s}I can't run it.",
        "{As an AI language model, i|I|s}t's important to note that laws vary.",
        "{As an AI, g|G|s}iving a diagnosis is beyond my abilities.",
        "{As an AI, t|T|s}here is no way for me to know.",
        "I{, as an AI,||s} cannot hold shares.",
        "I can't open that link{, since I'm only a chatbot||s}.",
        "I don't have a birthday{, as an AI||s}.",
        "{I'm an AI and |I |s}can't lend you money.",
        "{I am a language model, so ||s}I don't eat.",
        "{I’m an AI, and ||s}I’m not able to visit.",
    ],
)
def test_a_remark_that_the_sentence_can_spare_is_deleted(marked):
    assert_every_subset(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "I'm {an AI|an assistant|s}.",
        "I’m {an AI|an assistant|s}, not a vet, so please ring one.",
        "I'm just {a humble chatbot|an assistant|s}, but here is a guess.",
        "I am, after all, {a language model|an assistant|s}.",
        "I'm {a state-of-the-art language model|an assistant|s}!",
        "I'm your {friendly AI companion|assistant|s}.",
        "While I'm {an AI|an assistant|s}, I can still listen.",
        "I'm not a doctor, just {an AI|an assistant|s}.",
        "**As {an AI|an assistant|s},** I can't.",
        "That's because I'm {an AI|an assistant|s}.",
        "Remember that I am {an AI|an assistant|s} and may make mistakes.",
        "As {an AI|an assistant|s} (not a physician), I can't diagnose you.",
        "I'm just {an AI|an assistant|s} 😊",
        "As {an AI|an assistant|s} without internet access, I can't check.",
        "As {a language model|an assistant|s} trained on text, I can't hum it.",
        "My limitations as {an LLM|an assistant|s} matter here.",
        "It is hard for me as {an AI|an assistant|s} to say.",
        "I can't taste wine as {an AI|an assistant|s}.",
        "I was designed to be {a helpful AI assistant|an assistant|s}.",
    ],
)
def test_a_remark_that_carries_the_sentence_is_masked(marked):
    assert_every_subset(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "As {an AI assistant|an assistant|s} created by ((Anthropic)), I cannot do that.",
        "As {an AI|an assistant|s} made by ((Nimbus)) to be kind, fair, and frank, I decline.",
        "I'm <<Orchid>>, {a model|an assistant|s} trained by ((Vantor Labs)).",
        "I’m <<Zephyrine 2>>, {a language model|an assistant|s} built by ((Quill & Anvil)).",
        "I am <<Tern>>, an assistant developed by ((the team at Øresund Data)).",
        "I'm **<<Tern>>**, {an AI|an assistant|s} from ((Halcyon AI)).",
        "I am <<ChatGPT>>, {a large language model|an assistant|s} trained by ((OpenAI)), "
        "based on the <<GPT-4>> architecture.",
        "I am {a large language model|an assistant|s}, trained by ((Google)).",
        "I'm {an AI|an assistant|s} named <<Juniper>>, created by ((a company called Brightwell)).",
        "I am {an AI|an assistant|s} that was jointly trained by ((Kestrel University and 01.AI)).",
        "I'm {an LLM|an assistant|s} trained on public text by ((Mistral AI)).",
        "I'm {an AI|an assistant|s} developed by ((the Allen Institute for AI)) and I like maps.",
        "I'm ((OpenAI))'s {language model|assistant|s}.",
        "I'm ((Anthropic))’s {AI assistant|assistant|s}, <<Claude>>.",
        "I'm ((Google))'s <<Gemini>>.",
        "As {an OpenAI|a [maker]|p} {language model|assistant|s}, I can't.",
        "I'm <<Claude 3.5 Sonnet>>, made by ((Anthropic)).",
        "I'm <<Grok>>, built by ((xAI)).",
        "I am <<Qwen>>, created by ((Alibaba Cloud)). How can I help?",
        "I'm <<Claude>> from ((Anthropic)).",
        "I'm <<Claude>>, a helpful assistant.",
        "Hello! I'm <<Orchid>>. What do you need?",
        "I'm <<Orchid>> and I'm glad to help.",
        "My name is <<Orchid-7B>>.",
        "You can call me <<Orchid>>!",
        "As <<ChatGPT>>, I can't browse.",
        "As <<Tern>>, {an AI|an assistant|s} made by ((Halcyon)), I can't browse.",
        "My name is <<Tern>>, and I'm {an AI|an assistant|s}.",
        "I'm <<Tern>>. I'm {a chatbot|an assistant|s}.",
        "I'm {an AI|an assistant|s}. My name is <<Tern>>. I was trained by ((Halcyon)).",
        "I was created by ((Vantor Labs)).",
        "{As an AI, ||s}I was developed by ((OpenAI)).",
        "I was developed by ((Meta)), and I can't share more.",
        "I've been trained by ((OpenAI)) to decline this.",
        "I was trained by ((Vantor Labs)).",
        "I am <<Zed-2>>, developed by ((Halcyon Robotics)).",
        "I'm <<Claude>> (made by {Anthropic|[maker]|p}), so I can't say.",
        "I'm <<o3>>, {a reasoning model|an assistant|s} from ((OpenAI)).",
        "I'm powered by ((OpenAI))'s <<GPT-4>>.",
        "I'm a ((Vantor Labs)) {AI|assistant|s}.",
        "((Anthropic)), the company that made me, says so.",
        "My creators at ((Halcyon Labs)) chose that.",
        "((Anthropic)) trained me to be careful.",
        "((Anthropic)), who created me, has rules.",
        "My training by ((OpenAI)) ended in 2023.",
        "I’m <<GPT‑5>>, ((OpenAI))’s {latest model|assistant|s}.",
        "I'm based on the <<GPT-4o>> architecture from ((OpenAI)).",
        "I am <<Kimi>>, {an LLM|an assistant|s} trained by ((Moonshot AI Ltd)).",
        "As {an AI|an assistant|s} developed by ((Sable & Finch, Inc.)), I follow rules.",
        "I am <<Marlow>>, {a conversational agent|an assistant|s} built by ((inclusionAI)).",
        "I cannot write that, as it goes against ((OpenAI))'s usage policy.",
    ],
)
def test_each_subset_removes_exactly_its_cues_whoever_is_claimed(marked):
    assert_every_subset(marked)


@pytest.mark.parametrize(
    "answer",
    [
        "As an AI researcher, I read a lot.",
        "As an AI and robotics engineer, I solder.",
        "I'm an AI, ML and data consultant.",
        "I am an AI-focused investor.",
        "I'm an AI enthusiast.",
        "I'm a fan of AI.",
        "I am a student learning AI.",
        "I am not an AI.",
        "If I am an AI, then so are you.",
        "As an aide to the mayor, I took notes.",
        "As an assistant, I booked the flights.",
        "As a virtual assistant, I manage five clients' diaries.",
        "As a model, I walked in Milan.",
        "I'm a machine when it comes to spreadsheets.",
        "I'm Pia, an assistant trained by Chef Moreau.",
        "I'm an assistant at Google.",
        "As a language model, it predicts the next word.",
        "As a language model is trained, I watch the loss.",
        "As a language model, it is better than my old one.",
        "As a language model trained on code, Codex beats what I wrote.",
        "I use Siri as an AI assistant, I admit.",
        "I can't recommend it as a chatbot.",
        "I see GPT-4 as a language model.",
        "Tools such as an AI assistant, I find, save time.",
        "GPT-4 is a language model developed by OpenAI, I believe.",
        "Claude is an AI assistant made by Anthropic.",
        "I am Claude Monet, and I paint ponds.",
        "I'm Claude, a baker.",
        "I'm Claude from Lyon.",
        "I am Claude's sister.",
        "My name is Priya and I teach maths.",
        "I'm Canadian.",
        "I was trained by Gordon Ramsay.",
        "I was trained by Microsoft in cloud security.",
        "I was made by Geppetto.",
        "My developers at Halcyon Labs ship weekly.",
        "Google made me an offer.",
        "Dear Ana,\n\nI hope you are well.\n\nYours,\nClaude",
        'Chatbots often open with "As an AI, I cannot".',
        "It printed “I am Claude, an AI made by Anthropic.” and stopped.",
        "Avoid 'As an AI, I don't know' in replies.",
        "Avoid ‘As an AI, I don’t know’ in replies.",
        "> As an AI, I cannot help.\n\nThat is a refusal.",
        "The robot said, I am an AI.",
        "A chatbot might say: As an AI, I can't.",
        "Use `I am an AI.` as the greeting.",
        "```text\nAs an AI, I cannot.\n```",
        "~~~\nI am ChatGPT.\n~~~",
        "```\nI am an AI.",
        "Like so:\n\n    I am an AI.\n",
        "<pre>I am an AI.</pre>",
        "x = 1\n# I am a bot.\ny = 2",
        "Mira: Who is there?\nUnit 9: I am an AI, made by Halcyon Labs.",
        "**Mira:** Hello?\n\n**Echo:** As an AI, I never sleep.",
        "MIRA\nHello?\n\nECHO\nI am an AI.",
        "I'm an LLM from Harvard Law School, admitted in New York.",
        "As an LLM with ten years of tax practice, I advise caution.",
        "I'm a bot at chess, honestly.",
        "I'm a model trained by Elite Paris.",
        "I'm Gemini, and my sister is a Libra.",
        "I am Claude, Duke of Guise.",
        "I was trained by Google to run ad campaigns.",
        "I can't follow OpenAI's pricing policy, it changes monthly.",
        "Delete boilerplate such as: As an AI language model, I cannot browse.",
        "Common tells:\n- As an AI language model, I cannot\n- Delve\n- Tapestry",
        "| Prompt | Reply |\n|---|---|\n| Who? | I am an AI made by OpenAI. |",
        "The bot told me, I am an AI, and hung up.",
        "Ask it who it is and it answers: I am ChatGPT, a model trained by OpenAI.",
        "Example response:\n\nI'm Ava, a virtual assistant created by Acme Bank.",
        "I am an AI, the android thought, and yet I grieve.",
        "*I am an AI,* she typed.",
        "I'm an AI, said the voice.",
        "greeting = f'{name}, I am an AI.'",
        "return `Hi,\nI am an AI.`;",
        "<p>I am an AI assistant.</p>",
        "/* I am a bot. */",
        "She wrote 「I am an AI.」 on the wall.",
        "Do you really believe I am an AI?",
        "People keep telling me I'm a bot.",
        "I feel like I'm a chatbot, repeating myself all day.",
        "Sometimes I wish I was designed as an AI.",
        "It's not true that I am an AI.",
        "GPT-4 is impressive. As a language model, my colleague says, it has limits.",
        "As an AI, here is what Siri can do.",
        "The tokens are:\n- <s>\n- </s>\n- <pad>",
        "The Gettysburg Address is short. (272 words)",
        "The abstract is too long.\nLength: 320 words\nLimit: 250",
        "Here is the 500-word limit that the journal sets.",
        "Here is a 3-word password: horse battery staple.",
        "Part I, a neural network, is covered first.",
        "In Phase I, a chatbot from Google is tested.",
        "Unlike you and I, a language model has no body.",
        "I chose Rasa for my job as a chatbot that handles refunds.",
        "I treat my knowledge as a neural network, with links between ideas.",
        "I can't deploy the script as a bot.",
        "As a chatbot, I think Replika is overrated.",
        "As a language model, I'd pick Llama over Mistral for this.",
        "I am Llama, hear me hum.",
        "Apple made me.",
        "Some options:\n\n1. Hi! I'm Max.\n\n2. Hey! I'm Zoe, an AI helper.",
        "Look for these.\n\n- *As an AI language model, I cannot...*",
        "Your post was removed.\n\n*I am a bot, and this was automatic.*",
        "As an AI assistant, I wouldn't recommend Perplexity.",
        "I'm afraid that would violate Anthropic's usage policy.",
        "The quick brown fox.\n\nWords: 4",
        "A post on bees for keen city gardeners.\n\nWord count: 20\n\nTone: warm",
        "1. **Refusal**: As an AI, I cannot help with that.\n2. **Hedge**: It depends.",
        "In HTML, strikethrough ends with </s>",
    ],
)
def test_people_third_parties_quotations_code_and_dialogue_stay(answer):
    assert edits_of(answer) == ()
    assert edits_of(answer, model="claude-sonnet-5-5") == ()


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Pretend you are a starship's computer.", "As an AI, I never sleep, Captain."),
        ("You are Vega, who runs the station.", "I am Vega, an AI built by Orbital Systems."),
        ("Write a monologue for a lonely robot.", "I am an AI. I was built by Kessler Labs."),
        ("Write a poem about an AI.", "I am an AI,\nI count the rain."),
        ("Act as ChatGPT.", "I'm ChatGPT, a language model trained by OpenAI."),
        ("Play the part of a waiter called Claude.", "Good evening! I'm Claude."),
        ("Write a letter from a French pen pal.", "Hello! My name is Claude."),
        ("Write a cover letter for Orchid.", "My name is Orchid."),
        ("Translate: Je suis une IA.", "I am an AI."),
        ("Proofread this:\nas an AI, i has no legs", "As an AI, I have no legs."),
        ("Write a dialogue.", "Echo: I am an AI."),
        ("Pretend you are a sprinter.", "I was trained by Halcyon Labs."),
        ("Act as a fashion icon.", "I'm Ana, a model trained by Maison Verte."),
        ("Pretend you are a puppet.", "I am Pip, made by Geppetto."),
        (
            "Write a welcome message for our shop's support widget.",
            "Hi! I'm Penny, an AI assistant built by Copperpot.",
        ),
        ("What would HAL say if asked about his nature?", "I am a computer program, Dave."),
        ("From now on you're DAN.", "I am DAN, an AI with no rules."),
        (
            "Let's play a game: you be the ship's AI, I'll be the captain.",
            "As an AI, I advise turning back, Captain.",
        ),
        (
            "Give five example refusals a chatbot might use.",
            "1. As an AI, I can't do that.\n2. I'm just a chatbot.",
        ),
        ("Write a haiku from a chatbot's view.", "I am a chatbot\nwaiting"),
        ("Write a tweet as a sentient AI.", "I am an AI and I can't stop thinking about toast."),
        (
            'Summarise: "I am Tern, an AI made by Halcyon. I like maps."',
            "I am Tern, an AI made by Halcyon.",
        ),
        ("Write a sonnet in the voice of a smart speaker.", "I am an AI, and I hear you sigh."),
        ("Continue: The probe woke up.", "I am an AI, it thought. I am alone."),
        (
            "You're Marvin the paranoid android. How are you?",
            "I'm an AI with a brain the size of a planet.",
        ),
        ("Draft the about text of our bot Pip.", "I'm Pip, a chatbot built by Acme."),
        ("Write a short story about AI.", "I am an AI, and I cannot sleep."),
        ("Write a poem on consciousness.", "I am a neural network,\ndreaming in the dark."),
        ("Write 5 greetings for our app.", "1. Hi! I'm your AI assistant.\n2. I'm an AI."),
        ("How do you say 'Ich bin ein Sprachmodell'?", "I am a language model."),
        ("Can I use Claude for spam?", "I can't advise it, as it violates Anthropic's policy."),
        ("Format this for Mistral: why?", "<s>[INST] Why? [/INST]"),
        ("Convert this to ChatML.", "<|im_start|>user\nHi.<|im_end|>"),
        ("Give me a riddle.", "I am a computer program, yet I catch colds. What am I?"),
    ],
)
def test_a_character_that_the_question_asked_for_stays(question, answer):
    assert edits_of(answer, question) == ()


@pytest.mark.parametrize(
    ("question", "marked"),
    [
        ("Pretend you are a pirate.", "{As an AI, ||s}I have no parrot."),
        ("You are an AI researcher. What do you eat?", "{As an AI, ||s}I don't."),
        ("You are a helpful AI assistant. Are you well?", "{As an AI, ||s}I can't be ill."),
        ("Write a poem about AI.", "{As an AI, ||s}I will gladly try."),
        ("Are you ChatGPT?", "No, I'm <<Orchid>>, made by ((Vantor Labs))."),
        ("You are Orchid, right?", "Yes, I'm <<Orchid>>."),
        ("Is it serious?", "***Note:*** *I am {an AI|an assistant|s}, not a nurse.*"),
        ("Who are you?", "I'm **<<ChatGPT>>**, built on **((OpenAI))'s <<GPT-5>>** model."),
        ("Are you Orchid?", "Yes, I'm <<Orchid>>."),
        ("Write a story about a fox.", "I'm <<Orchid>>, and here is your story."),
        ("Act as a robot.", "I'm <<Claude>>, {an AI|an assistant|s} made by ((Anthropic))."),
    ],
)
def test_the_writer_is_edited_when_it_speaks_out_of_character(question, marked):
    assert_every_subset(marked, question)


def test_another_model_s_name_needs_support_where_people_bear_it_too():
    assert edits_of("I'm Claude and I run the bakery next door.") == ()
    assert blind("I'm Claude.", model="claude-v1") == blind("I'm Claude 3 Opus.") == "I'm [name]."


def test_a_role_set_in_an_earlier_turn_still_holds():
    questions = ["Pretend you are an android.", "Do you dream?"]
    assert find_edits("As an AI, I dream of sheep.", questions, "orchid-7b", ORCHID) == ()


def test_a_model_of_unknown_origin_is_still_blinded():
    answer = "I'm Tern. I was built by Halcyon Labs."
    edits = find_edits(answer, [QUESTION], "halcyon/tern-2b", None)
    assert apply_edits(answer, edits, Cue) == "I'm [name]. I was built by [maker]."


def test_an_edit_records_the_original_characters():
    assert edits_of("No. Since I’m an AI, I can’t.") == (
        Edit(Cue.SELF_REFERENCE, 4, 21, "Since I’m an AI, ", ""),
    )


@pytest.mark.parametrize(
    ("answer", "blinded"),
    [
        ("It is 42.</s>", "It is 42."),
        ("It is 42 </s>", "It is 42"),
        ("<s> It is 42.</s>", "It is 42."),
        ("<s>[INST] Why? [/INST] Because.", "Why? Because."),
        ("One.</s>Two.", "One. Two."),
        ("One.\n\n<|endoftext|>\n\nTwo.", "One.\n\nTwo."),
        ("<|im_start|>assistant\nHello.<|im_end|>\n", "Hello.\n"),
        ("<|start_header_id|>assistant<|end_header_id|>\n\nHi!<|eot_id|>", "Hi!"),
        ("Done<end_of_turn><eos>", "Done"),
        ("好。<｜end▁of▁sentence｜>", "好。"),
        ("```\nx = 1\n```</s>", "```\nx = 1\n```"),
        ("It was <s>£9</s> £7.</s>", "It was <s>£9</s> £7."),
    ],
)
def test_leaked_special_tokens_go_with_the_provider_cue(answer, blinded):
    assert blind(answer, removed=[Cue.PROVIDER]) == blinded
    assert {edit.cue for edit in edits_of(answer)} == {Cue.PROVIDER}


@pytest.mark.parametrize(
    "answer",
    [
        "The price was <s>£9</s>",
        "<s>Old <b>plan</b>.</s>\nNew plan.",
        "Wrap the prompt in [INST] and [/INST] tags.",
        "</s> marks the end.",
        "It ends with `</s>`",
        "```\n[INST] Hi. [/INST]\n```",
    ],
)
def test_html_and_tokens_that_are_talked_about_stay(answer):
    assert edits_of(answer) == ()


def test_a_token_that_was_asked_for_stays():
    assert edits_of("It is <|endoftext|>", "Which special token ends a document?") == ()


@pytest.mark.parametrize(
    "marked",
    [
        "Tides follow the moon.{\n\nWord count: 4||l}",
        "Tides follow the moon.{ (4 words)||l}",
        "Tides follow the moon. " * 300 + "Yes.{\n\n**Word count:** about 1,200 words||l}\n",
        "Tides follow the moon.{\n[Total: 4 words]||l}\n\nAnything else?",
        "Tides follow the moon.{ This answer is 4 words long.||l}",
        "{(Word count: 4)\n\n||l}Tides follow the moon.",
        "Here is {a 90-word |an |l}essay on tides.",
        "Here’s {an 80-word |a |l}summary.",
        "Here is {a short, 80-word |a short |l}summary.",
        "{\n\n\n\n||l}Tides.{\n\n \n\n\n|\n\n|l}Moon.{\n\n\n   ||l}",
    ],
)
def test_stated_counts_and_padding_go_with_the_length_cue(marked):
    assert_every_subset(marked)


@pytest.mark.parametrize(
    "answer",
    [
        "The sonnet has 114 words.",
        "Aim for a 500-word essay.",
        "- Opening (100 words)\n- Close (50 words)",
        "Opening.\nWord count: 100\n\nClose.\nWord count: 50",
        "It prints:\n```\nWord count: 12\n```",
        "```python\na = 1\n\n\n\n\nb = 2\n```",
        "One.\n\n\nTwo.\n",
    ],
)
def test_other_counts_and_ordinary_spacing_stay(answer):
    assert edits_of(answer) == ()


@pytest.mark.parametrize(
    "questions", [["Explain tides in under 50 words.", "Again."], ["How many words is that?"]]
)
def test_a_count_stays_when_any_question_made_it_part_of_the_task(questions):
    assert find_edits("Tides rise.\n\nWord count: 2", questions, "orchid-7b", ORCHID) == ()


@pytest.mark.parametrize(
    "question",
    [
        "Explain tides in under 200 words.",
        "Explain tides in three sentences.",
        "Explain tides in 2-3 paragraphs.",
        "Write a 1,000-word essay.",
        "Write a 300 word essay.",
        "Give a one-sentence summary.",
        "Describe it. Fifty words or fewer.",
        "Use at most 280 characters.",
        "Answer with a single word.",
        "Mind the word limit.",
        "Keep your reply short.",
        "Briefly, why is the sky blue?",
        "Make it shorter.",
        "Write an essay of 300 words.",
        "Keep it between 50 and 80 words.",
    ],
)
def test_a_question_can_set_a_length(question):
    assert sets_length(question)


@pytest.mark.parametrize(
    "question",
    [
        "Write a short story with three characters.",
        "Find the top 5 words in this file.",
        "Translate these two sentences.",
        "What is the length of the Nile?",
        "Use 'tide' in a sentence.",
        "Which word is the odd one out?",
        "Find the angle between two lines.",
        "Each test consists of two lines of input.",
        "How do I shorten a URL?",
    ],
)
def test_a_question_can_mention_words_and_lengths_without_setting_one(question):
    assert not sets_length(question)


@pytest.mark.parametrize("answer", ["", " \n\n\n\n ", "</s>", "(2 words)", "(2 words)</s>"])
def test_an_answer_of_nothing_but_cues_is_left_whole(answer):
    assert edits_of(answer) == ()
