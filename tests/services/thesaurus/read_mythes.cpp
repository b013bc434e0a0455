// Prints the meanings that libmythes finds for each word, one a line.
#include <cstdio>
#include <cstring>
#include <mythes.hxx>

int main(int count, char** arguments) {
    MyThes thesaurus(arguments[1], arguments[2]);
    for (int word = 3; word < count; word++) {
        mentry* meanings;
        int found = thesaurus.Lookup(arguments[word], strlen(arguments[word]), &meanings);
        for (int i = 0; i < found; i++) {
            printf("%s", arguments[word]);
            for (int j = 0; j < meanings[i].count; j++) printf("\t%s", meanings[i].psyns[j]);
            printf("\n");
        }
    }
}
