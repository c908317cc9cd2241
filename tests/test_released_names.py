"""Every name that the user docs of release 0.1.0 show works from the place where they show it."""

import inspect
from pkgutil import resolve_name

import pytest

# A call gives the parameters that the docs pass, in order; those with `=` go by name.
SHOWN = {
    "ccg": """CSS Category Derivation(category,children,head=) Derivation.leaf(category,word)
        Derivation.to_auto Forests Grammar Grammar.load Grammar.accepts Grammar.analyse
        Grammar.faults Lattices(categories,sentence_offsets,word_offsets,tags,scores)
        Lattices.from_dicts(supertags,words) Parse Parser(grammar,tables) Rule Trees
        Parser.parse(self,words,tags,brackets=) Parser.forests(self,lattices,brackets=)
        Parser.batches(self,lattices,jobs=) Parser.map(self,function,lattices,jobs=)
        Parser.forest_of Parser.tables Category.parse Trees.phrases Parse.supertags Parse.spanning
        Forests.best(self,entries=,spans=,dependencies=,edges=,penalty=) Forests.kbest(self,i,k)
        Forests.counts Forests.marginals Forests.dependencies(self,i) add_forests(path,parser)
        html_page(parses) load_chart(path) parse_file(path,out,format) read_auto(path)
        save_chart(path,lattices) to_html to_latex to_text write_parses(parses,out,format)""",
    "ccg.errors": "InputError RolecallError",
    "supertag": """MaxentTagger.train MaxentTagger.tag MaxentTagger.nbest(self,sentences,n=)
        TagDictionary.from_tagged induce(text,dictionary,minimise=) seed_lattices widening""",
    "supertag.ltag": """extract recombine syntax(frame,fillers) tree_frame(frame)
        DependencyAnalyzer(inventory) DependencyAnalyzer.analyse(self,frames)
        TrigramTagger.train(words,frames) TrigramTagger.tag TrigramTagger.without_neighbours""",
    "supertag.treebank": """Tree align(words,words) analyse(tree,roles) parse_tree(text)
        read_ccgbank(folder,sections) read_trees(path) to_ccg(tree,roles)""",
    "supertag.treebank.deep": "deep_frame",
    "srl": """Argument Document Frame Sentence Labeller.load(path) Labeller.train(corpus,options)
        Labeller.save Labeller.label(self,sentences,jobs=) Labeller.read(self,path)
        Labeller.label_words(self,words,predicates=) Labeller.derivations(self,sentences)
        Labeller.lexicon(self,entry) Predictor.from_path Predictor.predict Predictor.predict_json
        Predictor.predict_batch_json Predictor.predict_tokenized read_corpus
        render(sentences,format,derivations=)
        TrainOptions(method=,lexicon=,charts=,vectors=,raw_text=,frames=,examples=,passes=,seed=)
        TrainOptions(checkpoint=,jobs=)""",
    "srl.corpus": "SAMPLE read_corpus(path,format=,on_error=) write_corpus",
    "srl.forest.examples": "not_quoting(examples,corpus)",
    "srl.propbank": """gold_derivation(sentence)
        read_propbank(trees,pointers=,sections=,ccgbank=)""",
    "srl.rolesets": "read_examples(folder) read_rolesets(folder)",
    "srl.tokenizer": "Tokenizer.learn Tokenizer.split Tokenizer.sentence Tokenizer.stream",
    "evaluation": """interval(score,metric=) paired_bootstrap(a,b,metric=) score(gold,predicted)
        score_files(gold,predicted) score_spans(gold,predicted) score_heads(gold,predicted)
        score_head_in_span(gold,predicted,count_predicate=,roles=)""",
}


@pytest.mark.parametrize("module", SHOWN)
def test_a_name_works_where_it_was_shown(module):
    for shown in SHOWN[module].split():
        name, _, parameters = shown.removesuffix(")").partition("(")
        found = resolve_name(f"{module}:{name}")
        assert not inspect.ismodule(found), f"a module hides {module}.{name}"
        if parameters:
            given = parameters.split(",")
            named = dict.fromkeys(x[:-1] for x in given if x.endswith("="))
            inspect.signature(found).bind(*given[: len(given) - len(named)], **named)
